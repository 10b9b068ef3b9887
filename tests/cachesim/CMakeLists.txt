rafter_test(cachesim SOURCES hierarchy_test.cpp LIBRARIES rafter::cachesim rafter::samples rapidcheck)

rafter_test(base SOURCES statistics_test.cpp LIBRARIES rafter::base)

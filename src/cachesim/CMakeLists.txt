rafter_library(cachesim SOURCES cache.cpp geometry.cpp hierarchy.cpp PUBLIC rafter::schema)

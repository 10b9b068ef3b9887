rafter_library(base SOURCES files.cpp statistics.cpp PUBLIC fmt::fmt)

rafter_library(base SOURCES cgroup.cpp files.cpp process_table.cpp spelling.cpp statistics.cpp text.cpp text_file.cpp units.cpp PUBLIC fmt::fmt)

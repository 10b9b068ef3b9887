rafter_kernel_family(SOURCES header.cpp numbers.cpp reader.cpp source.cpp writer.cpp)

rafter_kernel_family(SOURCES array.cpp checks.cpp system.cpp threads.cpp verify.cpp)

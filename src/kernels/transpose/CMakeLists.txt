rafter_kernel_family(SOURCES transpose.cpp SIMD simd.cpp LADDERS ladder.cpp)

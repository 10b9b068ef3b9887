rafter_kernel_family(SOURCES filter.cpp SIMD simd.cpp LADDERS ladder.cpp)

rafter_kernel_family(SOURCES plan.cpp tables.cpp SIMD simd.cpp stockham.cpp LADDERS ladder.cpp)

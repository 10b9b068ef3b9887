rafter_kernel_family(SOURCES lattice.cpp SIMD simd.cpp LADDERS ladder.cpp)

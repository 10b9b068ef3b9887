rafter_kernel_family(SOURCES diffusion.cpp wavefront.cpp SIMD simd.cpp LADDERS cost.cpp ladder.cpp)

rafter_kernel_family(SOURCES bodies.cpp direct.cpp nbody.cpp tree.cpp SIMD simd.cpp LADDERS ladder.cpp)

rafter_kernel_family(SOURCES iteration.cpp operator_steps.cpp poisson_steps.cpp solver.cpp SIMD simd.cpp LADDERS ladder.cpp user_system.cpp)

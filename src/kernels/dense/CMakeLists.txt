rafter_kernel_family(SOURCES gemm.cpp gemv.cpp SIMD gemm_simd.cpp gemv_simd.cpp LADDERS gemm_cost.cpp gemm_ladder.cpp gemv_ladder.cpp)

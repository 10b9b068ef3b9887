rafter_kernel_family(
  SOURCES
    csr_view.cpp
    format.cpp
    formats/blocked.cpp
    formats/csr.cpp
    formats/diagonals.cpp
    formats/sell.cpp
    formats/tiles.cpp
    generators.cpp
    plan.cpp
  SIMD simd.cpp
  LADDERS
    advice.cpp
    ladder.cpp
    matrix_summary.cpp
    x_traffic.cpp)

find_package(OpenMP REQUIRED COMPONENTS CXX)

rafter_library(ladder
  SOURCES cost.cpp run.cpp session.cpp timing.cpp
  PUBLIC rafter::kernels rafter::model
  PRIVATE rafter::probe OpenMP::OpenMP_CXX)

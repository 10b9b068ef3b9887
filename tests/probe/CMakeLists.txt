find_package(hwy REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

rafter_test(probe
  SOURCES
    kernels_test.cpp
    machine_command_test.cpp
    machine_output_test.cpp
    machine_store_test.cpp
    measure_test.cpp
    nominal_test.cpp
    sampling_test.cpp
    size_sweep_test.cpp
    topology_test.cpp
  LIBRARIES rafter::probe rafter::report rafter::support hwy::hwy PkgConfig::hwloc)

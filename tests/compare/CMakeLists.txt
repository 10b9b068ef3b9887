rafter_test(compare
  SOURCES
    compare_command_test.cpp
    gate_test.cpp
    gpu_comparison_test.cpp
    machines_test.cpp
    matching_test.cpp
  LIBRARIES rafter::report rafter::samples rafter::support)

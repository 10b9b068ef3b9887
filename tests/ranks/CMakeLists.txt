rafter_test(ranks
  SOURCES
    launcher_test.cpp
    merge_test.cpp
  LIBRARIES rafter::ranks rafter::samples)

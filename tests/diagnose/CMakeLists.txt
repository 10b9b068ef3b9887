rafter_test(diagnose
  SOURCES
    instructions_test.cpp
    memory_test.cpp
    ranking_test.cpp
    system_test.cpp
  LIBRARIES rafter::diagnose rafter::samples)

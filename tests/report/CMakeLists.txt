rafter_test(report
  SOURCES
    svg_test.cpp
    terminal_test.cpp
    verdict_test.cpp
  LIBRARIES rafter::report rafter::samples rapidcheck)

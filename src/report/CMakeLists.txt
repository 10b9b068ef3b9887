rafter_library(report
  SOURCES
    terminal/style.cpp
    terminal/table.cpp
    terminal/terminal_progress.cpp
  PUBLIC rafter::schema)

rafter_library(ranks
  SOURCES
    launcher.cpp
    merge.cpp
    rank_notes.cpp
    row_sums.cpp
  PUBLIC rafter::schema)

rafter_library(ranks
  SOURCES
    folder.cpp
    folder_merge.cpp
    joining.cpp
    launcher.cpp
    meeting.cpp
    merge.cpp
    node.cpp
    presence.cpp
    rank_notes.cpp
    region_sums.cpp
    row_sums.cpp
  PUBLIC rafter::schema Threads::Threads)

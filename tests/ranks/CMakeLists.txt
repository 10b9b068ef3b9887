rafter_test(ranks
  SOURCES
    folder_merge_test.cpp
    launcher_test.cpp
    meeting_test.cpp
    merge_test.cpp
    merged_report_test.cpp
  LIBRARIES rafter::diagnose rafter::ranks rafter::report rafter::samples)

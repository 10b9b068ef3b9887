rafter_library(compare
  SOURCES
    comparison.cpp
    comparison_json.cpp
    gate.cpp
    judgement.cpp
    matching.cpp
    quantities.cpp
    refusal.cpp
    rules.cpp
    work_likeness.cpp
  PUBLIC rafter::model)

rafter_library(diagnose
  SOURCES
    at_roof.cpp
    diagnose.cpp
    subject.cpp
    time_model.cpp
    wording.cpp
  PUBLIC rafter::model)

rafter_test(model
  SOURCES
    placement_test.cpp
    roofline_test.cpp
  LIBRARIES rafter::model rafter::samples rapidcheck)

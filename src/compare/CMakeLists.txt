# The named machines are built in, so that a binary works wherever it is copied.
function(embed_machines folder output)
  file(GLOB machine_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${machine_files})
  foreach(machine_file ${machine_files})
    cmake_path(GET machine_file STEM name)
    file(READ ${machine_file} text)
    string(APPEND machine_texts "{\"${name}\", R\"json(${text})json\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@machine_texts@" @ONLY)
endfunction()
embed_machines(machines machine_files.inc)
embed_machines(machines/gpu gpu_files.inc)

rafter_library(compare COLD
  SOURCES
    comparison.cpp
    comparison_json.cpp
    gate.cpp
    gpu_comparison.cpp
    judgement.cpp
    machine_comparison.cpp
    matching.cpp
    named_machines.cpp
    quantities.cpp
    refusal.cpp
    rules.cpp
    scale_comparison.cpp
    work_likeness.cpp
  PUBLIC rafter::placement)
target_include_directories(rafter_compare PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

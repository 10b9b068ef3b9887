# The slow and mended programs of examples/. They are built as their user would build them, whatever Rafter's
# own build type, and only for the tests and benchmarks.

set(examples_dir ${PROJECT_BINARY_DIR}/examples)
add_custom_target(examples)

# rafter_example(FOLDER [KIND kind] [FLAGS flag...] [SLOW flag...] [MENDED flag...] [THREADS n] [NEEDS feature])
# Builds examples/FOLDER/{slow,mended} with -O3 -march=native -g, then FLAGS, then SLOW or MENDED. KIND is the
# finding that the slow one should get: by default, the folder's name. NEEDS is a flag of /proc/cpuinfo, or
# `numa`. One that needs a flag is built on x86-64 only.
function(rafter_example folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "KIND;THREADS;NEEDS" "FLAGS;SLOW;MENDED")
  if(NOT arg_KIND)
    set(arg_KIND ${folder})
  endif()
  if(NOT arg_THREADS)
    set(arg_THREADS 1)
  endif()
  if(NOT arg_NEEDS)
    set(arg_NEEDS -)
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY rafter_examples "${folder} ${arg_KIND} ${arg_THREADS} ${arg_NEEDS}\n")
  if(NOT arg_NEEDS MATCHES "^(-|numa)$" AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    return()
  endif()
  foreach(variant slow mended)
    string(MAKE_C_IDENTIFIER example_${folder}_${variant} target)
    string(TOUPPER ${variant} keyword)
    set(flags -O3 -march=native -g ${arg_FLAGS} ${arg_${keyword}})
    add_executable(${target} EXCLUDE_FROM_ALL ${folder}/${variant}.c)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${variant} UNITY_BUILD OFF
                                               RUNTIME_OUTPUT_DIRECTORY ${examples_dir}/${folder})
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PRIVATE ${flags})
    target_link_libraries(${target} PRIVATE m)
    rafter_warnings(${target})
    add_dependencies(examples ${target})
  endforeach()
endfunction()

# One line for each example so far: its folder, kind, threads and need.
function(rafter_list_examples)
  get_property(lines GLOBAL PROPERTY rafter_examples)
  file(GENERATE OUTPUT ${examples_dir}/list.txt CONTENT "${lines}")
endfunction()

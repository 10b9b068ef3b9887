# What `rafter demo` profiles. It is built as a user's program would be, whatever Rafter's own build type.
add_executable(rafter_demo demo.c)
set_target_properties(rafter_demo PROPERTIES OUTPUT_NAME demo
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/rafter)
target_compile_options(rafter_demo PRIVATE -O2 -g -ftree-vectorize -ffp-contract=fast)
rafter_warnings(rafter_demo)
add_dependencies(rafter rafter_demo)

if(NOT RAFTER_TESTS AND NOT RAFTER_BENCH)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/examples.cmake)

rafter_example(at-roof)

# Programs that were written after the predictors were fixed: rafter_example(held_out/NAME KIND kind ...).

rafter_list_examples()

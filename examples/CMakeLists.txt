# What `rafter demo` profiles. It is built as a user's program would be, whatever Rafter's own build type.
foreach(name demo demo-mended)
  string(MAKE_C_IDENTIFIER rafter_${name} target)
  add_executable(${target} demo.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/rafter)
  target_compile_options(${target} PRIVATE -O2 -g -ftree-vectorize -ffp-contract=fast)
  rafter_warnings(${target})
  add_dependencies(rafter ${target})
endforeach()
target_compile_definitions(rafter_demo_mended PRIVATE MENDED)

if(NOT RAFTER_TESTS AND NOT RAFTER_BENCH)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/examples.cmake)

rafter_example(at-roof)
rafter_example(call-in-loop MENDED -ffast-math NEEDS avx2)
rafter_example(dependency-chain FLAGS -fopenmp-simd)
rafter_example(division)
rafter_example(imbalance FLAGS -fopenmp THREADS 2)
rafter_example(narrow-vectors SLOW -march=x86-64 MENDED -mprefer-vector-width=512 NEEDS avx2)
rafter_example(no-fma SLOW -ffp-contract=off MENDED -ffp-contract=fast NEEDS fma)
rafter_example(page-faults)
rafter_example(remote-memory FLAGS -fopenmp THREADS 2 NEEDS numa)
rafter_example(scalar-code SLOW -O2)
rafter_example(serial FLAGS -fopenmp -fno-math-errno THREADS 2)

# Programs that were written after the predictors were fixed: rafter_example(held_out/NAME KIND kind ...).

rafter_list_examples()

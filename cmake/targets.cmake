function(rafter_warnings target)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${RAFTER_WERROR}>:-Werror>)
endfunction()

# One library per folder of src/, so that a dependency in the wrong direction fails to link.
function(rafter_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(rafter_${name} STATIC ${arg_SOURCES})
  add_library(rafter::${name} ALIAS rafter_${name})
  target_include_directories(rafter_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(rafter_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  rafter_warnings(rafter_${name})
endfunction()

# One test program per folder of tests/. Its tests have the machine to themselves, unless they are SIDE_BY_SIDE:
# those that neither sample a program nor measure a roof.
function(rafter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SIDE_BY_SIDE" "" "SOURCES;LIBRARIES;PROPERTIES")
  if(NOT arg_SIDE_BY_SIDE)
    list(APPEND arg_PROPERTIES RUN_SERIAL ON)
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Test code is not worth optimising: it takes longer to compile than to run.
  # In a unity batch, GCC takes a fixture in an unnamed namespace for one in a header.
  target_compile_options(${name}_test PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  rafter_warnings(${name}_test)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} ${arg_PROPERTIES})
endfunction()

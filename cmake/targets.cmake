function(rafter_warnings target)
  # Designated initialisers leave fields at their defaults on purpose.
  set(flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(RAFTER_WERROR)
    list(APPEND flags -Werror)
  endif()
  list(JOIN flags , host_flags)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_flags};$<$<BOOL:${RAFTER_WERROR}>:--Werror=all-warnings>>")
endfunction()

# For code that runs once a command, and compiles a third sooner so. Not -O0: the linker would give its copies of
# std::string's and fmt's templates to the whole program.
function(rafter_cold_code target)
  target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:$<CONFIG:Debug>>>:-O1>)
endfunction()

# One library per folder of src/, so that a dependency in the wrong direction fails to link. PIC is for one that
# shared libraries link too.
function(rafter_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD;PIC" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(rafter_${name} STATIC ${arg_SOURCES})
  add_library(rafter::${name} ALIAS rafter_${name})
  target_include_directories(rafter_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(rafter_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  rafter_warnings(rafter_${name})
  if(arg_PIC)
    set_target_properties(rafter_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  if(arg_COLD)
    rafter_cold_code(rafter_${name})
  endif()
endfunction()

# A library in libexec/rafter that a user's program loads. It must bring nothing but the C library with it.
function(rafter_guest_library name source)
  add_library(rafter_${name} MODULE ${source})
  set_target_properties(rafter_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/rafter)
  target_include_directories(rafter_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(rafter_${name} PRIVATE -O2 -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
  target_link_options(rafter_${name} PRIVATE -fno-sanitize=all LINKER:--as-needed)
  rafter_warnings(rafter_${name})
endfunction()

# One test program per folder of tests/. Its tests have the machine to themselves, but for those that match the
# SIDE_BY_SIDE patterns: they judge no time or roof.
function(rafter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SIDE_BY_SIDE;SOURCES;LIBRARIES;PROPERTIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Test code is not worth optimising: it takes longer to compile than to run.
  # In a unity batch, GCC takes a fixture in an unnamed namespace for one in a header.
  target_compile_options(${name}_test PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  rafter_warnings(${name}_test)
  list(JOIN arg_SIDE_BY_SIDE ":" shared)
  # Roofs that are measured beside other tests must not become the user's own.
  set(discovery DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name} ${arg_PROPERTIES}
                ENVIRONMENT_MODIFICATION RAFTER_CACHE_DIR=set:${PROJECT_BINARY_DIR}/tests/cache)
  gtest_discover_tests(${name}_test TEST_FILTER "*-${shared}" ${discovery} RUN_SERIAL ON)
  if(shared)
    gtest_discover_tests(${name}_test TEST_FILTER "${shared}" ${discovery})
  endif()
endfunction()

function(rafter_skipped_test name reason)
  add_test(NAME "${name} (${reason})" COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties("${name} (${reason})" PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

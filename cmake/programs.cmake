# The programs that the tests and benchmarks profile. Their counts are known only for the flags given, so
# they are built by commands of their own, untouched by the build type, sanitizers and CMAKE_C_FLAGS.

set(programs_source_dir ${PROJECT_SOURCE_DIR}/tests/programs)
set(programs_dir ${PROJECT_BINARY_DIR}/programs)
set(programs_flags -g -Wall -Wextra -D_GNU_SOURCE -I${programs_source_dir} -I${PROJECT_SOURCE_DIR}/include)
file(MAKE_DIRECTORY ${programs_dir})

find_program(RAFTER_GCC gcc)
find_program(RAFTER_GXX g++)
find_program(RAFTER_CLANG clang)
find_program(RAFTER_CLANGXX clang++)
find_program(RAFTER_GFORTRAN gfortran)
# The tests start ranks with options that only Open MPI knows.
find_program(RAFTER_MPICC mpicc.openmpi)

# Never built: it gives clang-tidy the programs' flags.
add_library(programs_for_lint OBJECT EXCLUDE_FROM_ALL ${programs_source_dir}/driver.c)
set_target_properties(programs_for_lint PROPERTIES UNITY_BUILD OFF)
target_compile_options(programs_for_lint PRIVATE ${programs_flags})

# rafter_program(SOURCE [NAME name] [COMPILER gcc|gxx|clang|clangxx|gfortran|mpicc] [FLAGS flag...]
#                [LINK flag...] [USES program...] [X86] [NO_DRIVER])
# Builds programs/NAME, at -O2 unless FLAGS say otherwise. Where that is impossible, it writes the reason to
# programs/NAME.unavailable, which a test then gives for being skipped.
function(rafter_program source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "X86;NO_DRIVER" "NAME;COMPILER" "FLAGS;LINK;USES")
  cmake_path(ABSOLUTE_PATH source)
  if(NOT arg_NAME)
    cmake_path(GET source STEM arg_NAME)
  endif()
  if(NOT arg_COMPILER)
    set(arg_COMPILER gcc)
  endif()
  string(TOUPPER RAFTER_${arg_COMPILER} compiler)
  set(program ${programs_dir}/${arg_NAME})

  file(REMOVE ${program}.unavailable)
  if((arg_X86 OR source MATCHES "\\.S$") AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    file(WRITE ${program}.unavailable "${arg_NAME} is written for x86-64")
    return()
  elseif(NOT ${compiler})
    file(WRITE ${program}.unavailable "${arg_NAME} needs ${arg_COMPILER}, which is not installed")
    return()
  endif()

  set(inputs ${source} ${arg_USES})
  list(TRANSFORM inputs PREPEND ${programs_dir}/ REGEX "^[^/]")
  if(NOT arg_NO_DRIVER)
    list(APPEND inputs ${programs_dir}/driver.o)
  endif()
  if(source MATCHES "\\.f90$")
    # Each build writes its .mod file to a folder of its own, since several may run at once.
    file(MAKE_DIRECTORY ${program}.modules)
    set(language_flags -g -J${program}.modules)
  else()
    set(language_flags ${programs_flags} $<$<BOOL:${RAFTER_WERROR}>:-Werror> -MD -MF ${program}.d -MT ${program})
    set(depfile DEPFILE ${program}.d)
  endif()
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${${compiler}} -O2 ${language_flags} ${arg_FLAGS} ${inputs} ${arg_LINK} -o ${program}
    DEPENDS ${inputs} ${depfile}
    COMMENT "Building program ${arg_NAME}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY programs ${program})
  if(arg_COMPILER STREQUAL mpicc)
    execute_process(COMMAND ${RAFTER_MPICC} --showme:incdirs OUTPUT_VARIABLE folders)
    separate_arguments(folders UNIX_COMMAND "${folders}")
    target_include_directories(programs_for_lint SYSTEM PRIVATE ${folders})
  endif()
  if(source MATCHES "\\.(c|cpp)$")
    target_sources(programs_for_lint PRIVATE ${source})
  endif()
endfunction()

# A target that builds all the programs named so far in this folder.
function(rafter_programs_target name)
  get_directory_property(programs programs)
  add_custom_target(${name} DEPENDS ${programs})
endfunction()

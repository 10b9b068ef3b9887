cmake_minimum_required(VERSION 3.25)
project(Rafter VERSION 0.1.0 LANGUAGES C CXX)

option(RAFTER_TESTS "Build the tests" OFF)
option(RAFTER_BENCH "Build the comparisons with other tools" OFF)
option(RAFTER_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/targets.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(src/base)
add_subdirectory(src/schema)
add_subdirectory(src/cli)

if(RAFTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

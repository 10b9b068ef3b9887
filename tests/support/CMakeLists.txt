# What both the end-to-end tests and the benchmarks need to run commands, build/bin/rafter above all.
add_library(rafter_support STATIC process.cpp)
add_library(rafter::support ALIAS rafter_support)
target_include_directories(rafter_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(rafter_support INTERFACE RAFTER_COMMAND="$<TARGET_FILE:rafter>")
target_link_libraries(rafter_support PUBLIC rafter::base)
add_dependencies(rafter_support rafter)
rafter_warnings(rafter_support)

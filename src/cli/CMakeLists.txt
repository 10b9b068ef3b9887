find_package(CLI11 REQUIRED)

add_executable(rafter main.cpp command_line.cpp)
target_link_libraries(rafter PRIVATE rafter::schema CLI11::CLI11)
target_compile_definitions(rafter PRIVATE RAFTER_VERSION="${PROJECT_VERSION}")
set_target_properties(rafter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
rafter_warnings(rafter)

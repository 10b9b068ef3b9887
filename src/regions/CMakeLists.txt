rafter_library(regions SOURCES board.cpp open_regions.cpp PUBLIC rafter::schema)

# For a project that builds Rafter along with itself.
add_library(rafter_regions_header INTERFACE)
add_library(rafter::regions_header ALIAS rafter_regions_header)
target_include_directories(rafter_regions_header INTERFACE ${PROJECT_SOURCE_DIR}/include)

# What a program with regions loads under Rafter. It must bring nothing but the C library with it.
add_library(rafter_recorder MODULE recorder.cpp)
set_target_properties(rafter_recorder PROPERTIES PREFIX "" OUTPUT_NAME recorder CXX_VISIBILITY_PRESET hidden
                      LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/rafter)
target_include_directories(rafter_recorder PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rafter_recorder PRIVATE rafter::regions_header)
target_compile_options(rafter_recorder PRIVATE -O2 -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(rafter_recorder PRIVATE -fno-sanitize=all LINKER:--as-needed)
rafter_warnings(rafter_recorder)
add_dependencies(rafter_regions rafter_recorder)

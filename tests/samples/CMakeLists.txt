# A made-up machine and profiles on it, for tests that need no measurement.
add_library(rafter_samples STATIC sample_profile.cpp)
add_library(rafter::samples ALIAS rafter_samples)
target_include_directories(rafter_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(rafter_samples PUBLIC rafter::schema)
target_compile_options(rafter_samples PRIVATE -O0)
rafter_warnings(rafter_samples)

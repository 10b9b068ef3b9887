find_package(nlohmann_json REQUIRED)

add_executable(peers frame/figure.cpp frame/main.cpp frame/output.cpp workloads.cpp)
target_include_directories(peers PRIVATE .)
target_link_libraries(peers PRIVATE rafter::schema rafter::support nlohmann_json::nlohmann_json)
rafter_warnings(peers)
add_subdirectory(programs)
add_dependencies(peers bench_programs test_programs)

# A benchmark is a file that ends with a Registration (frame/benchmark.hpp), and a line here.
function(rafter_benchmark)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES")
  target_sources(peers PRIVATE ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(peers PRIVATE ${arg_LIBRARIES})
endfunction()

rafter_benchmark(counting_pass.cpp)
rafter_benchmark(counts.cpp)
rafter_benchmark(coverage.cpp)
rafter_benchmark(merge.cpp LIBRARIES rafter::ranks)
rafter_benchmark(own_memory.cpp)
rafter_benchmark(roofs.cpp roofs_likwid.cpp LIBRARIES rafter::probe)
rafter_benchmark(timing_pass.cpp)

set(sources address_space_test.cpp extrapolation_test.cpp iteration_test.cpp loops_test.cpp
            page_homes_test.cpp perf_map_test.cpp sample_log_test.cpp
            symbols_test.cpp traffic_over_time_test.cpp wall_time_test.cpp)
if(RAFTER_COUNTING)
  list(APPEND sources burst_schedule_test.cpp burst_test.cpp code_placement_test.cpp counter_code_test.cpp
                      counter_plan_test.cpp function_index_test.cpp instruction_work_test.cpp trace_code_test.cpp)
endif()
rafter_test(profile SOURCES ${sources} LIBRARIES rafter::profile rafter::support)
add_dependencies(profile_test test_programs)

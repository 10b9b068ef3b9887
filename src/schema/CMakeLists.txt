add_library(rafter_schema INTERFACE)
add_library(rafter::schema ALIAS rafter_schema)
target_link_libraries(rafter_schema INTERFACE rafter::base)

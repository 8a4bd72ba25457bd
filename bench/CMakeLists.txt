file(GLOB compare_sources CONFIGURE_DEPENDS compare/*.cpp)
add_executable(latdb_bench ${compare_sources})
target_link_libraries(latdb_bench PRIVATE latdb_base)

add_executable(gate_simulation gate_simulation.cpp)
target_link_libraries(gate_simulation PRIVATE latdb_store)

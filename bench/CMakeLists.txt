file(GLOB compare_sources CONFIGURE_DEPENDS compare/*.cpp)
add_executable(latdb_bench ${compare_sources})
target_link_libraries(latdb_bench PRIVATE latdb_base)

add_executable(gate_simulation gate_simulation.cpp)
target_link_libraries(gate_simulation PRIVATE latdb_store)

add_executable(explain_simulation explain/simulation.cpp explain/traffic.cpp)
target_link_libraries(explain_simulation PRIVATE latdb_store)

add_executable(gate_replay noise/replay.cpp noise/recording.cpp)
target_link_libraries(gate_replay PRIVATE latdb_query)

add_executable(noise_record noise/record.cpp)
target_link_libraries(noise_record PRIVATE latdb_base FastFloat::fast_float SQLite3::SQLite3 ZLIB::ZLIB)

# load/races.sh compiles these itself. They are here to be checked with the rest.
add_library(load_programs OBJECT EXCLUDE_FROM_ALL load/service.cpp load/suite.cpp)
set_target_properties(load_programs PROPERTIES UNITY_BUILD OFF)

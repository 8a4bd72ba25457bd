file(GLOB stats_sources CONFIGURE_DEPENDS stats/*.cpp)
add_library(latdb_stats STATIC ${stats_sources})
set_target_properties(latdb_stats PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

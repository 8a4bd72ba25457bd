# The mathematics.
file(GLOB_RECURSE stats_sources CONFIGURE_DEPENDS stats/*.cpp)
add_library(latdb_stats STATIC ${stats_sources})
target_include_directories(latdb_stats SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})

add_layer(latdb_base "base;secrets" latdb_stats fmt::fmt)
# Its helpers see every cell, and in a large batch GCC stops inlining within them.
set_source_files_properties(base/text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(latdb_base SYSTEM PUBLIC ${BOOST_MATH_INCLUDE_DIR})
add_layer(latdb_values values latdb_base FastFloat::fast_float)
target_link_libraries(latdb_values PRIVATE date::date-tz)
add_layer(latdb_columns columns latdb_values PkgConfig::zstd)
target_include_directories(latdb_columns SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_slice slice latdb_columns Threads::Threads)
# Their loops over columns gain much from vector instructions.
foreach(layer latdb_columns latdb_slice)
  target_compile_options(${layer} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
add_layer(latdb_explain explain latdb_slice)

# The SQL functions, which reach SQLite only through host/ and so are compiled once.
file(GLOB family_sources CONFIGURE_DEPENDS functions/*.cpp)
add_library(latdb_families OBJECT ${family_sources})
target_link_libraries(latdb_families PRIVATE latdb_explain)
target_compile_definitions(latdb_families PRIVATE LATDB_VERSION="${PROJECT_VERSION}")
file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)

# For programs that link SQLite.
add_library(latdb_functions STATIC ${host_sources})
target_compile_definitions(latdb_functions PRIVATE SQLITE_CORE)
target_link_libraries(latdb_functions PRIVATE latdb_families PUBLIC latdb_explain SQLite3::SQLite3)

# latdb.so. It stays mapped (nodelete), since a load that fails may have registered some functions.
add_library(latdb_extension MODULE ${host_sources} loadable/entry.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/loadable/exports.map)
set_target_properties(latdb_extension PROPERTIES OUTPUT_NAME latdb PREFIX "" LINK_DEPENDS ${exports})
target_include_directories(latdb_extension SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
target_link_libraries(latdb_extension PRIVATE latdb_families latdb_explain)
target_link_options(latdb_extension PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
if(NOT LATDB_SANITIZE)
  # A direct call of SQLite becomes a link error. Sanitizers leave their own symbols to the host.
  target_link_options(latdb_extension PRIVATE "LINKER:-z,defs")
endif()

# One library a layer, so that the linker holds each to what it may know.
function(add_layer name folders)
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(latdb_base ".;secrets" latdb_stats fmt::fmt)
# Its helpers see every cell, and in a large batch GCC stops inlining within them.
set_source_files_properties(text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(latdb_base SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
add_layer(latdb_cells input/cells latdb_base FastFloat::fast_float)
add_layer(latdb_slice "blocks;slice" latdb_cells PkgConfig::zstd Threads::Threads)
target_include_directories(latdb_slice SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
# Its loops over columns gain much from vector instructions.
target_compile_options(latdb_slice PRIVATE $<$<CONFIG:Release>:-O3>)
add_layer(latdb_explain explain latdb_slice)
# Down to here, the layers also go into the extension.

add_layer(latdb_input input latdb_cells simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd LibLZMA::LibLZMA
          BZip2::BZip2 Threads::Threads)
target_include_directories(latdb_input SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_read "read;read/*;export" latdb_input PkgConfig::re2 pugixml::pugixml)
target_include_directories(latdb_read SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${TOML_INCLUDE_DIR}
                           ${xxhash_INCLUDE_DIRS})
embed_files(latdb_read format_files src/read/formats/*.toml)
add_layer(latdb_store "store;store/*" latdb_read latdb_functions SQLiteCpp SQLite3::SQLite3 Threads::Threads)
target_include_directories(latdb_store SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
embed_files(latdb_store sql_files sql/*.sql)
add_layer(latdb_cluster "cluster/*" latdb_store ${CMAKE_DL_LIBS})
target_include_directories(latdb_cluster SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS} ${CURL_INCLUDE_DIR})
embed_files(latdb_cluster cluster_sql_files src/cluster/sql/*.sql)
add_layer(latdb_race race latdb_base)
add_layer(latdb_render render latdb_cells simdjson::simdjson)
add_layer(latdb_query query latdb_store latdb_render)
target_include_directories(latdb_query SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_page page latdb_query latdb_explain)
target_compile_definitions(latdb_page PRIVATE LATDB_VERSION="${PROJECT_VERSION}")
embed_files(latdb_page page_files src/page/html/*.css src/page/html/*.js)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/commands/*.cpp)
add_executable(latdb ${cli_sources})
if(LATDB_STATIC_SQLITE AND SQLITE_ARCHIVE_LINKS)
  target_link_libraries(latdb PRIVATE ${sqlite_archive})  # First, so that it supplies every symbol.
endif()
target_link_libraries(latdb PRIVATE latdb_page latdb_race latdb_cluster CLI11::CLI11)
file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/latdb/latdb.so)
target_compile_definitions(latdb PRIVATE LATDB_VERSION="${PROJECT_VERSION}"
                           LATDB_LIBRARY_FROM_PROGRAM="${library_from_program}")
set_source_files_properties(cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

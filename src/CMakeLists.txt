add_layer(latdb_system system latdb_base)
add_layer(latdb_input "read/input;read/input/wrapped" latdb_values latdb_system simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd
          LibLZMA::LibLZMA BZip2::BZip2 Threads::Threads)
target_include_directories(latdb_input SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_read "read;read/chunks;read/exported;read/map;read/profiles;read/resuming;read/routes;read/sniff;read/syntax;read/tools"
          latdb_input latdb_columns PkgConfig::re2 pugixml::pugixml)
target_include_directories(latdb_read SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${TOML_INCLUDE_DIR}
                           ${xxhash_INCLUDE_DIRS})
embed_files(latdb_read format_files src/read/formats/*.toml)
add_layer(latdb_store "store;store/*" latdb_read latdb_functions SQLiteCpp SQLite3::SQLite3 Threads::Threads)
target_include_directories(latdb_store SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
embed_files(latdb_store sql_files sql/*.sql)
add_layer(latdb_transfer "transfer/export;transfer/merge" latdb_store)
target_include_directories(latdb_transfer SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_cluster "transfer/cluster/*" latdb_transfer ${CMAKE_DL_LIBS})
target_include_directories(latdb_cluster SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS} ${CURL_INCLUDE_DIR})
if(LATDB_PORTABLE)
  target_link_libraries(latdb_cluster PRIVATE CURL::libcurl)
endif()
embed_files(latdb_cluster cluster_sql_files src/transfer/cluster/sql/*.sql)
add_layer(latdb_race race latdb_system)
add_layer(latdb_render render latdb_columns latdb_system simdjson::simdjson)
add_layer(latdb_query query latdb_store latdb_render)
target_include_directories(latdb_query SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_page page latdb_query latdb_transfer latdb_explain)
target_compile_definitions(latdb_page PRIVATE LATDB_VERSION="${PROJECT_VERSION}")
embed_files(latdb_page page_files src/page/html/*.css src/page/html/*.js)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/commands/*.cpp cli/racing/*.cpp)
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

# One library a layer, so that the linker holds each to what it may know.
function(add_layer name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(latdb_base . latdb_stats fmt::fmt)
add_layer(latdb_input input latdb_base simdjson::simdjson FastFloat::fast_float ZLIB::ZLIB
          PkgConfig::zstd)
target_include_directories(latdb_input SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_layer(latdb_formats formats latdb_input PkgConfig::re2)
target_include_directories(latdb_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

# Nothing is vendored. `./dev` holds the names of the Debian packages that provide these.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 3.40 REQUIRED)
if(NOT TARGET SQLite3::SQLite3)  # As in older versions of CMake.
  add_library(SQLite3::SQLite3 ALIAS SQLite::SQLite3)
endif()
if(LATDB_STATIC_SQLITE)
  # The shared library calls its own functions through a table, which costs an ingest a tenth.
  include(CheckCSourceCompiles)
  string(REGEX REPLACE "\\.so$" ".a" sqlite_archive "${SQLite3_LIBRARY}")
  set(CMAKE_REQUIRED_LIBRARIES ${sqlite_archive} m)
  check_c_source_compiles("int sqlite3_initialize(void); int main(void) { return sqlite3_initialize(); }"
                          SQLITE_ARCHIVE_LINKS)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()
find_package(SQLiteCpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(date REQUIRED)  # The library is loaded only for a zone that is given by name.
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(BZip2 REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)  # The library is loaded only for a cluster.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

if(LATDB_TESTS)
  find_package(doctest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

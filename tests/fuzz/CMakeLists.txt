# With LATDB_FUZZ each target is a libFuzzer program. Otherwise it is a test that runs the seeds.
add_library(fuzz_replay OBJECT EXCLUDE_FROM_ALL replay.cpp)
target_compile_options(fuzz_replay PRIVATE -O0)

# Further arguments are folders of seeds besides the target's own.
function(add_fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  if(LATDB_FUZZ)
    target_sources(${name}_fuzzer PRIVATE entry.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${name}_fuzzer PRIVATE -O0)
    target_link_libraries(${name}_fuzzer PRIVATE fuzz_replay)
    add_test(NAME ${name}_seeds
             COMMAND ${name}_fuzzer ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name} ${ARGN})
  endif()
endfunction()

add_fuzzer(formats latdb_read ${PROJECT_SOURCE_DIR}/tests/data)
add_fuzzer(reader latdb_read)
add_fuzzer(chunk latdb_read)
add_fuzzer(timestamp latdb_input)
add_fuzzer(quantity latdb_input)
add_fuzzer(blob latdb_stats)
add_fuzzer(block latdb_slice)

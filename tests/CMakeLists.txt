file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC doctest::doctest fmt::fmt)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "LATDB_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LATDB_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

# Optimising the tests themselves would cost more time than it saves.
target_compile_options(test_support PUBLIC -O0)

# A program can load a library built with AddressSanitizer only if that runtime is preloaded.
function(add_wrapper name command)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name} CONTENT "#!/bin/sh\nexec ${command} \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()
set(host env)
if(LATDB_SANITIZE MATCHES address)
  foreach(runtime asan stdc++)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${runtime}.so
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND runtimes "${path} ")
  endforeach()
  set(host "env ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD='${runtimes}'")
  find_program(SQLITE3_SHELL sqlite3 REQUIRED)
  add_wrapper(sqlite3 "${host} '${SQLITE3_SHELL}'")
endif()
add_wrapper(extension-host "${host}")
# For the docs' example. The first Python on PATH may have been built unable to load extensions.
if(EXISTS /usr/bin/python3)
  add_wrapper(python3 "${host} /usr/bin/python3")
endif()

# Makes a test program of the sources in the calling folder.
function(add_test_program folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  # A test for each file, so that ctest can run them side by side.
  foreach(source IN LISTS sources)
    file(STRINGS ${source} cases REGEX "^TEST_CASE")
    if(cases)
      get_filename_component(stem ${source} NAME_WE)
      add_test(NAME ${folder}/${stem} COMMAND ${folder}_tests --source-file=*/${stem}.cpp)
    endif()
  endforeach()
endfunction()

# The same for tests that only run latdb. Sanitizers would find nothing of latdb's in those.
function(add_outside_test_program folder)
  add_test_program(${folder} ${ARGN})
  add_dependencies(${folder}_tests latdb latdb_extension)
  target_compile_options(${folder}_tests PRIVATE -fno-sanitize=all)
endfunction()

add_subdirectory(ext)
add_subdirectory(unit)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(read)
add_subdirectory(browser)
add_subdirectory(store)
add_subdirectory(cluster)

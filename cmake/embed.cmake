# embed_files(TARGET FUNCTION PATTERN...) compiles text files into TARGET. They are returned, sorted
# by path, from `std::span<const EmbeddedFile> latdb::FUNCTION()`; see src/system/embedded.hpp.
function(embed_files target function)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM paths PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE absolute_paths)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DPATHS=${paths}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${absolute_paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(path IN LISTS PATHS)
    file(READ ${path} text)
    string(SHA256 hash "${text}")
    string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\", \"${hash}\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"src/system/embedded.hpp\"
namespace latdb {
std::span<const EmbeddedFile> ${FUNCTION}() {
static constexpr EmbeddedFile files[] = {\n${entries}};
return files;
}
}
")
endif()

add_test_program(browser simdjson::simdjson latdb_base)
add_dependencies(browser_tests latdb latdb_extension)

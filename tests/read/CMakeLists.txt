add_test_program(read)
add_dependencies(read_tests latdb latdb_extension)

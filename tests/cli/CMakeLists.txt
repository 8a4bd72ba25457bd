add_test_program(cli)
add_dependencies(cli_tests latdb latdb_extension)

add_test_program(unit latdb_formats rapidcheck)

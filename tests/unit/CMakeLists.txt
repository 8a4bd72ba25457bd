add_test_program(unit latdb_read rapidcheck)

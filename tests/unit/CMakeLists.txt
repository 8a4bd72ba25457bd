add_test_program(unit latdb_input rapidcheck)

add_test_program(ext latdb_stats rapidcheck)

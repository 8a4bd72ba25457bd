add_test_program(store latdb_store)

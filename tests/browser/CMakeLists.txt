add_outside_test_program(browser simdjson::simdjson latdb_system)

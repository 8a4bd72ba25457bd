add_outside_test_program(cluster Threads::Threads)
# `./dev test` unpacks it, where the system has the package.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/build/clickhouse)
  get_property(tests DIRECTORY PROPERTY TESTS)
  set_tests_properties(${tests} PROPERTIES DISABLED ON)
endif()

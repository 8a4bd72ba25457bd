add_outside_test_program(cluster Threads::Threads)
# `./dev test` makes it, where there is a package for the processor.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/build/chdb/node)
  get_property(tests DIRECTORY PROPERTY TESTS)
  set_tests_properties(${tests} PROPERTIES DISABLED ON)
endif()

add_outside_test_program(cluster Threads::Threads)
get_property(tests DIRECTORY PROPERTY TESTS)
# They take longest, so they start first, and none is left running alone at the end.
set_tests_properties(${tests} PROPERTIES COST 100)
# `./dev test` makes it, where there is a package for the processor.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/build/chdb/node)
  set_tests_properties(${tests} PROPERTIES DISABLED ON)
endif()

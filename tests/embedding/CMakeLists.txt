sealsim_add_tests(embedding_tests
  foreign_models_test.cpp
  module_failures_test.cpp
  platform_module_test.cpp
  thread_order_test.cpp
)
add_dependencies(embedding_tests workloads)

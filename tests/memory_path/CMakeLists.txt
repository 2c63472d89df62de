sealsim_add_tests(memory_path_tests
  ../models/or1200/guest.cpp
  ../models/riscv/guest.cpp
  cores_test.cpp
  direct_calls_test.cpp
  memory_array_test.cpp
  pipelining_test.cpp
  plain_memory_test.cpp
  prefetch_test.cpp
  refusal_test.cpp
  short_copies_test.cpp
  write_buffer_test.cpp
)
add_dependencies(memory_path_tests workloads)

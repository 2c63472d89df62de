sealsim_add_tests(riscv_tests
  extensions_test.cpp
  guest.cpp
  host_test.cpp
  host_transfer_test.cpp
  interrupt_test.cpp
  pmp_test.cpp
  random_program.cpp
  runtime_test.cpp
  semantics_test.cpp
  system_test.cpp
  tcm_test.cpp
  timing_test.cpp
  translation_test.cpp
)
add_dependencies(riscv_tests workloads)

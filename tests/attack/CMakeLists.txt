add_library(xor_controller MODULE xor_controller.cpp)
target_link_libraries(xor_controller PRIVATE sealsim)
sealsim_guest_program(OUTPUT host_io.elf ARCH riscv32 SOURCES ../models/riscv/programs/host_io.c
  TARGET host_io_program)

sealsim_add_tests(attack_tests
  campaign_test.cpp
  chance_test.cpp
  declaration_test.cpp
  host_io_test.cpp
  outcomes_test.cpp
  passive_test.cpp
  plugin_controller_test.cpp
  private_files_test.cpp
  short_cuts_test.cpp
  tampering_test.cpp
)
target_link_libraries(attack_tests PRIVATE protection_rig sealsim_study)
add_dependencies(attack_tests flawed_parts host_io_program workloads xor_controller)

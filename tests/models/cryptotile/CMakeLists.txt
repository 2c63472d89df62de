sealsim_add_tests(cryptotile_tests
  firmware_test.cpp
  known_answers_test.cpp
  protection_test.cpp
  rig.cpp
  timing_test.cpp
)
target_link_libraries(cryptotile_tests PRIVATE OpenSSL::Crypto)
add_dependencies(cryptotile_tests firmware_riscv64_cryptotile firmware_riscv64_cryptotile_boot
  firmware_riscv64_cryptotile_speed)

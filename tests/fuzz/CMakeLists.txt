sealsim_add_tests(fuzz_tests
  files_test.cpp
  fuzzer.cpp
  guests_test.cpp
  mutation.cpp
  platforms_test.cpp
)
target_link_libraries(fuzz_tests PRIVATE test_scenarios ZLIB::ZLIB)

foreach(arch riscv32 riscv64)
  sealsim_guest_program(OUTPUT host_calls_${arch}.elf ARCH ${arch} SOURCES host_calls.c
                        TARGET host_calls_${arch})
  add_dependencies(fuzz_tests host_calls_${arch})
endforeach()

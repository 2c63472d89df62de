add_custom_target(run_ahead_programs ALL)
foreach(arch or1k riscv32)
  foreach(core 0 1)
    set(name neighbour_${arch}_${core})
    sealsim_guest_program(TARGET ${name} ARCH ${arch} OUTPUT ${name}.elf SOURCES neighbour.c
                          OPTIONS -O2 -nostdlib -DCORE=${core})
    add_dependencies(run_ahead_programs ${name})
  endforeach()
endforeach()

add_test(NAME run_ahead.changes_no_result COMMAND Python3::Interpreter -B
  "${CMAKE_CURRENT_SOURCE_DIR}/run_ahead_test.py" $<TARGET_FILE:sealsim_cli>
  "${CMAKE_CURRENT_BINARY_DIR}")

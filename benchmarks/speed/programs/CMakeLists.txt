# The programs that the speed benchmarks run. Each is compiled once for an architecture, and linked
# as NAME.elf for sealsim, NAME.qemu for qemu-user and NAME.board for Ibex's boards.
# NAME.dma also keeps a DMA controller busy.
set(workloads "${PROJECT_SOURCE_DIR}/benchmarks/workloads")
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(built "${CMAKE_CURRENT_BINARY_DIR}")

get_directory_property(names DIRECTORY "${workloads}" DEFINITION names)
set(beside_dma crc quicksort)
set(too_large_for_board chase scatter stream)

get_directory_property(tables DIRECTORY "${workloads}" DEFINITION tables)
list(TRANSFORM tables REPLACE ".*/" "${built}/")
add_custom_command(OUTPUT ${tables}
  COMMAND Python3::Interpreter -B "${workloads}/reference/tables.py" .
  DEPENDS "${workloads}/reference/tables.py" "${workloads}/reference/jobs.py"
  VERBATIM)

list(TRANSFORM names REPLACE ".+" "${workloads}/\\0.c" OUTPUT_VARIABLE sources)
list(APPEND sources "${here}/empty.c" "${built}/state_machine.c")
add_custom_command(OUTPUT state_machine.c
  COMMAND Python3::Interpreter -B "${here}/make_state_machine.py" state_machine.c
  DEPENDS make_state_machine.py
  COMMENT "Generating the state machine"
  VERBATIM)

set(programs "")
macro(link_speed_program output script)
  add_custom_command(OUTPUT ${arch}/${output}
    COMMAND "${SEALSIM_CC}" --target ${arch} ${objects} ${ARGN} -o ${arch}/${output}
    DEPENDS ${objects} ${script}
    VERBATIM)
  list(APPEND programs ${arch}/${output})
endmacro()

foreach(arch or1k riscv32)
  foreach(source IN LISTS sources ITEMS "${workloads}/main.c" qemu_start.c)
    cmake_path(GET source STEM name)
    sealsim_guest_program(OUTPUT ${arch}/${name}.o ARCH ${arch} SOURCES "${source}"
      OPTIONS -c -DSIZE_FULL "-I${workloads}" "-I${built}" DEPENDS ${tables})
  endforeach()

  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(objects "${built}/${arch}/main.o" "${built}/${arch}/${name}.o")
    set(qemu_start "${built}/${arch}/qemu_start.o")
    if(arch STREQUAL or1k)
      link_speed_program(${name}.elf "")
    else()
      link_speed_program(${name}.elf "" --crt0=hosted)
    endif()
    link_speed_program(${name}.qemu "qemu.ld;${qemu_start}"
      -nostartfiles -T "${here}/qemu.ld" "${qemu_start}"
      -Wl,--wrap=workload_answer,-z,max-page-size=8192)
    if(arch STREQUAL riscv32 AND name IN_LIST beside_dma)
      link_speed_program(${name}.dma busy_dma.c --crt0=hosted -DINTERVAL=20 "${here}/busy_dma.c")
    endif()
    if(arch STREQUAL riscv32 AND NOT name IN_LIST too_large_for_board)
      link_speed_program(${name}.board "board.ld;board_start.S"
        -nostartfiles -T "${here}/board.ld" -Wl,--no-warn-rwx-segments "${here}/board_start.S")
    endif()
  endforeach()
endforeach()

add_custom_target(speed_programs DEPENDS ${programs})

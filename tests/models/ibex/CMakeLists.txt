# Every program that the two tables name is built from assembly, so any tool chain gives its image.
set(sources "${CMAKE_CURRENT_SOURCE_DIR}/programs")
set(tables ibex_cycles.csv ibex_system_cycles.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
file(STRINGS ibex_cycles.csv names REGEX "^[a-z]+_")
file(STRINGS ibex_system_cycles.csv system_names REGEX "^system_")
list(APPEND names ${system_names})
list(TRANSFORM names REPLACE ",.*" "")
list(REMOVE_DUPLICATES names)

set(programs "")
foreach(name IN LISTS names)
  set(inputs "${sources}/start.S")
  set(options "")
  set(generator "")
  if(name MATCHES "^micro_(.*)")
    list(APPEND inputs "${sources}/micro.S")
    set(options -DCASE=${CMAKE_MATCH_1})
    if(name MATCHES "timer|wfi")
      list(APPEND options -DTICK=150)
    endif()
  elseif(name MATCHES "^kernel_")
    list(APPEND inputs "${sources}/${name}.s")
  elseif(name STREQUAL "random_system")
    set(generator random_program.py 5 system)
    set(options -DTICK=400)
  elseif(name MATCHES "^random_(.*)")
    set(generator random_program.py ${CMAKE_MATCH_1})
  elseif(name MATCHES "^system_([0-9]+)_?(.*)")
    set(generator system_program.py ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    set(inputs "")
  endif()
  if(generator)
    set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}.s")
    list(APPEND inputs "${generated}")
    add_custom_command(OUTPUT "${generated}"
      COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support"
        "${Python3_EXECUTABLE}" -B ${generator} > "${generated}"
      WORKING_DIRECTORY "${sources}"
      DEPENDS "${sources}/system_program.py" "${sources}/random_program.py"
        "${PROJECT_SOURCE_DIR}/tests/support/xorshift.py"
      VERBATIM)
  endif()
  add_custom_command(OUTPUT ${name}.elf
    COMMAND "${SEALSIM_RISCV_GCC}" -march=rv32imc_zicsr_zifencei -mabi=ilp32 -mno-relax -nostdlib
      -Wl,--no-warn-rwx-segments -T "${sources}/link.ld" ${options} ${inputs} -o ${name}.elf
    DEPENDS ${inputs} "${sources}/link.ld" "${sources}/micro.inc"
    VERBATIM)
  list(APPEND programs ${name}.elf)
endforeach()
add_custom_target(ibex_programs DEPENDS ${programs})

sealsim_add_tests(ibex_tests
  board_test.cpp
  guest.cpp
  measured_board.cpp
  platform_test.cpp
  short_cuts_test.cpp
  timing_test.cpp
)
# It steps through millions of cycles.
set_source_files_properties(measured_board.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(ibex_tests PRIVATE fmt::fmt ZLIB::ZLIB)
add_dependencies(ibex_tests ibex_programs workloads)

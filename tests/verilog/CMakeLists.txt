add_test(NAME verilog.example_builds_and_runs COMMAND Python3::Interpreter -B
  "${CMAKE_CURRENT_SOURCE_DIR}/verilog_test.py" "${PROJECT_BINARY_DIR}")
set_tests_properties(verilog.example_builds_and_runs PROPERTIES LABELS install RESOURCE_LOCK install)

# Never built: it gives the linter the example's generated headers. Only the lint preset is without
# precompiled headers, so no other needs Verilator to configure.
if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
  find_package(verilator QUIET)
endif()
if(verilator_FOUND)
  include("${PROJECT_SOURCE_DIR}/cmake/verilog.cmake")
  set(example "${PROJECT_SOURCE_DIR}/examples/verilog")
  add_library(verilog_example OBJECT EXCLUDE_FROM_ALL "${example}/plugin.cpp")
  target_link_libraries(verilog_example PRIVATE sealsim)
  foreach(class Vaes128 Vaes128_x2)
    sealsim_add_verilog(verilog_example TOP aes128 SOURCES "${example}/aes128.v" CLASS ${class})
  endforeach()
endif()

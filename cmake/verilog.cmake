# Compiles Verilog into a plug-in with Verilator, which only the callers of this function need.
#
#   sealsim_add_verilog(PLUGIN TOP module SOURCES file... [CLASS name]
#                       [PARAMETERS NAME=VALUE...] [OPTIONS verilator_flag...])
#
# The plug-in can then include "CLASS.h", where CLASS is V and the module's name by default. Call it
# once for each core, and for each set of parameters.
function(sealsim_add_verilog plugin)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TOP;CLASS" "SOURCES;PARAMETERS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_TOP OR NOT arg_SOURCES OR NOT TARGET ${plugin})
    message(FATAL_ERROR
      "sealsim_add_verilog needs a plug-in's target, TOP and SOURCES, and got: ${ARGV}")
  endif()
  if(NOT arg_CLASS)
    set(arg_CLASS V${arg_TOP})
  endif()
  find_package(verilator QUIET HINTS $ENV{VERILATOR_ROOT})
  if(NOT verilator_FOUND)
    message(FATAL_ERROR "sealsim_add_verilog finds no Verilator; install the package verilator, "
                        "or set VERILATOR_ROOT")
  endif()

  # Verilator's code stands apart, so that the plug-in's warnings do not apply to it. Each of its
  # many small files would spend its time on the same headers, so they are compiled together.
  set(library ${plugin}_verilated)
  if(NOT TARGET ${library})
    add_library(${library} STATIC EXCLUDE_FROM_ALL)
    set_target_properties(${library} PROPERTIES
      POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden SYSTEM ON
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
    target_compile_features(${library} PRIVATE cxx_std_20)
    target_compile_options(${library} PRIVATE -w "$<$<CONFIG:>:-O1>")
    target_link_libraries(${plugin} PRIVATE ${library})
  endif()

  list(TRANSFORM arg_PARAMETERS PREPEND -G)
  verilate(${library} PREFIX ${arg_CLASS} TOP_MODULE ${arg_TOP} SOURCES ${arg_SOURCES}
           VERILATOR_ARGS ${arg_PARAMETERS} ${arg_OPTIONS})
endfunction()

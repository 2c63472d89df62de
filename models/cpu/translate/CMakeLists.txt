target_sources(sealsim_models PRIVATE translated_lines.cpp translator.cpp)

# asmjit has no version numbers, and renamed its functions in 2025.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  find_package(asmjit QUIET GLOBAL)
endif()
if(TARGET asmjit::asmjit)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
  check_cxx_source_compiles([[
    #include <asmjit/core.h>
    int main() { return asmjit::Label().isValid() + int(asmjit::AlignMode::kData); }
  ]] SEALSIM_ASMJIT_FITS)
endif()

if(SEALSIM_ASMJIT_FITS)
  target_sources(sealsim_models PRIVATE
    x86_64/block_emitter.cpp
    x86_64/emit_access.cpp
    x86_64/emit_arithmetic.cpp
    x86_64/emit_reports.cpp
    x86_64/host_code.cpp
  )
  target_link_libraries(sealsim_models PRIVATE $<LINK_ONLY:asmjit::asmjit>)
  target_include_directories(sealsim_models SYSTEM PRIVATE
    $<TARGET_PROPERTY:asmjit::asmjit,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(sealsim_models PRIVATE LINKER:--exclude-libs,libasmjit.a,--wrap=stderr)
  # So that the file for other hosts is compiled and linted here too.
  add_library(sealsim_no_host_code OBJECT no_host_code.cpp)
  target_include_directories(sealsim_no_host_code PRIVATE ../.. "${PROJECT_SOURCE_DIR}/include")
else()
  message(STATUS "No usable asmjit for this host: cores will interpret all code, which is slower")
  target_sources(sealsim_models PRIVATE no_host_code.cpp)
endif()

cmake_minimum_required(VERSION 3.25)
project(aes_rtl LANGUAGES CXX)

find_package(sealsim REQUIRED)
sealsim_add_plugin(aes_rtl plugin.cpp)
sealsim_add_verilog(aes_rtl TOP aes128 SOURCES aes128.v)
sealsim_add_verilog(aes_rtl TOP aes128 SOURCES aes128.v
  CLASS Vaes128_x2 PARAMETERS ROUNDS_PER_CLOCK=2)

sealsim_guest_program(TARGET firmware OUTPUT firmware.elf SOURCES firmware.c)

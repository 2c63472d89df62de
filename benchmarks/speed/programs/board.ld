/* For the 1 MiB of RAM on Ibex's boards. */
ENTRY(_start)
tohost = 0x20008;
__stack = 0x200000;

SECTIONS {
  . = 0x100000;
  .vectors : { KEEP(*(.vectors)) }
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  . = ALIGN(4K);
  .data : {
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.*)
  }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON .noinit .noinit.*) }
  thread_data = ALIGN(16);
  __heap_start = thread_data + 64;
  __heap_end = __stack - 64K;
  ASSERT(__heap_start <= __heap_end, "the program leaves the board's RAM no room for a stack")
}

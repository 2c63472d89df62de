/* For qemu-user. Data start on a page of their own, since qemu checks every store to a page that
   holds translated code, and would be slowed many times over. */
ENTRY(_start)

SECTIONS {
  . = 0x100000;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  . = ALIGN(64K);
  .data : {
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.sdata .sdata.*)
  }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON .noinit .noinit.*) }
  .heap (NOLOAD) : ALIGN(16) { __heap_start = .; . += 4M; __heap_end = .; }
}

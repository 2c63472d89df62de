// Linked with any program, it keeps the DMA controller of riscv32-dma.json copying 64 bytes at a
// time for the whole run, with INTERVAL cycles from one transfer to the next at least.
#include <sealsim_dma.h>

#ifndef INTERVAL
#define INTERVAL 0
#endif

__attribute__((constructor)) static void start_endless_copy(void) {
  const uintptr_t channel = dma_channel(DMA_MCU_BASE, 0);
  dma_set_device(channel, 64, INTERVAL);
  dma_start(channel, (void*)0x20001000, (void*)0x20000000, 0xffffffc0,
            DMA_FIXED_SOURCE | DMA_FIXED_DESTINATION);
}

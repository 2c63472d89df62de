// Lets a guest program talk to the simulator. Each hook is one instruction that does nothing on
// real hardware: l.nop on OR1K, and a HINT (slti with destination x0) on RISC-V.
#ifndef SEALSIM_H
#define SEALSIM_H

#include <stdint.h>

#if defined(__or1k__)
#define SEALSIM_HOOK_(number) __asm__ volatile("l.nop " #number : : : "memory")
#elif defined(__riscv)
#define SEALSIM_HOOK_(number) __asm__ volatile("slti x0, x0, " #number : : : "memory")
#else
#error "sealsim.h is for OR1K and RISC-V guests: compile with sealsim-cc"
#endif

#define SEALSIM_INLINE_ static __inline__ __attribute__((always_inline))

/// Writes back and empties every cache between this core and memory, then resets the counters.
SEALSIM_INLINE_ void sealsim_region_begin(void) {
  SEALSIM_HOOK_(17);
  SEALSIM_HOOK_(5);
}

/// Resets the counters, and leaves the caches as they are.
SEALSIM_INLINE_ void sealsim_region_begin_warm(void) { SEALSIM_HOOK_(5); }

/// Ends the counted region. The program runs on.
SEALSIM_INLINE_ void sealsim_region_end(void) { SEALSIM_HOOK_(16); }

/// Appends a value to the result's `reports`.
SEALSIM_INLINE_ void sealsim_report(uint32_t value) {
#ifdef __or1k__
  register uint32_t r3 __asm__("r3") = value;
  __asm__ volatile("l.nop 2" : : "r"(r3));
#else
  // RV64 would otherwise hold the value sign-extended.
  __asm__ volatile("slti x0, %0, 2" : : "r"((unsigned long)value));
#endif
}

#endif

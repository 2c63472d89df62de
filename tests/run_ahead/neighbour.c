// Alternates private work with things that reach the other core, on the boards of
// run_ahead_test.py. Its choices depend on when each interrupt came and on what the other masters
// wrote, so one wrong cycle changes all that follows.
#include <sealsim.h>
#include <sealsim_dma.h>

enum {
  clints = 0x40000000,
  clint_stride = 0x10000,
  compare = 0x4000,
  time = 0xbff8,
  dma = 0x40020000,
  shared = 0x40030000,
  choices = 0x40040000,
};

// The word at `choices` seeds the program, and its lowest bits are these.
enum { marks_regions = 1, uses_dma = 2, faults = 4 };

#ifdef __or1k__
enum { low = 4, high = 0 };
#else
enum { low = 0, high = 4 };
#endif

struct core {
  uint32_t table[1024];
  volatile uint32_t interrupted_at;
};
struct core cores[2] __attribute__((aligned(256)));

static uintptr_t clint_of(unsigned core) { return clints + core * clint_stride; }

static void set_timer(unsigned core, uint32_t cycle) {
  sealsim_write32(clint_of(core) + compare + low, cycle);
  sealsim_write32(clint_of(core) + compare + high, 0);
}

static void serve_interrupt(unsigned self, uint32_t pc) {
  cores[self].interrupted_at = cores[self].interrupted_at * 31 + pc;
  sealsim_write32(clint_of(self), 0);
  set_timer(self, ~0u);
  if (self == 1) sealsim_write32(dma + DMA_STATUS, 0);
}

#ifdef __or1k__
// The handler saves the registers that a call may change, below the red zone.
__asm__(
    ".section .vectors, \"ax\"\n .org 0x100\n .global _start\n _start:\n"
    " l.movhi r0, 0\n l.movhi r1, 0x10\n l.ori r3, r0, 0x888\n l.mtspr r0, r3, 0x4800\n"
    " l.ori r3, r0, 0x19\n l.mtspr r0, r3, 17\n l.j run\n l.nop\n"
    ".section .vector.external_interrupt, \"ax\"\n l.j entry\n l.addi r1, r1, -256\n"
    ".text\n entry:\n"
    ".irp n, 3,4,5,6,7,8,9,11,12,13,15,17,19,21,23,25,27,29,31\n l.sw 4*\\n(r1), r\\n\n .endr\n"
    " l.mfspr r3, r0, 32\n l.jal handler\n l.nop\n"
    ".irp n, 3,4,5,6,7,8,9,11,12,13,15,17,19,21,23,25,27,29,31\n l.lwz r\\n, 4*\\n(r1)\n .endr\n"
    " l.addi r1, r1, 256\n l.rfe\n");

static unsigned own_number(void) { return CORE; }
void handler(uint32_t pc) { serve_interrupt(CORE, pc); }
static void allow_interrupts(int allowed) {
  __asm__ volatile("l.mtspr r0, %0, 17" : : "r"(allowed ? 0x1d : 0x19) : "memory");
}
static void leave(void) { __asm__ volatile("l.ori r3, r0, 0\n l.nop 1"); }
#else
// Each hart has 4 KiB of stack, below 1 MiB.
__asm__(
    ".text\n .global _start\n _start:\n"
    " csrr t0, mhartid\n slli t0, t0, 12\n li sp, 0x80100000\n sub sp, sp, t0\n"
    " la t0, handler\n csrw mtvec, t0\n li t0, 0x888\n csrw mie, t0\n j run\n");

static unsigned own_number(void) {
  unsigned hart;
  __asm__("csrr %0, mhartid" : "=r"(hart));
  return CORE + hart;
}
__attribute__((interrupt, aligned(4))) void handler(void) {
  uint32_t pc;
  __asm__ volatile("csrr %0, mepc" : "=r"(pc));
  serve_interrupt(own_number(), pc);
}
static void allow_interrupts(int allowed) {
  __asm__ volatile("csrw mstatus, %0" : : "r"(allowed ? 8 : 0) : "memory");
}
static void leave(void) {
  __asm__ volatile(
      "li a0, 0x18\n li a1, 0x20026\n .balign 16\n .option push\n .option norvc\n"
      " slli x0, x0, 31\n ebreak\n srai x0, x0, 7\n .option pop");
}
#endif

static uint32_t next(uint32_t state) { return state * 1664525 + 1013904223; }

__attribute__((noinline)) static uint32_t divide(uint32_t state) {
  return state + state / ((state >> 20) | 1);
}
__attribute__((noinline)) static uint32_t rotate(uint32_t state) {
  return state << 7 | state >> 25;
}

// Loads, stores, calls and branches that no predictor foresees, within `mask + 1` words.
static uint32_t work(uint32_t* table, uint32_t mask, uint32_t state, unsigned steps) {
  while (steps-- != 0) {
    state = next(state);
    uint32_t* const word = &table[(state >> 12) & mask];
    state += *word;
    if ((state >> 30) == 0) *word = state;
    if ((state >> 27) == 5) state = ((state & 0x100) != 0 ? divide : rotate)(state);
  }
  return state;
}

static uint32_t reach_out(unsigned self, uint32_t state, uint32_t chosen) {
  const uintptr_t word = shared + 4 * ((state >> 8) & 15);
  switch (state >> 28) {
    case 0:
    case 1:
    case 2:
      sealsim_write32(clint_of(1 - self), 1);
      break;
    case 3:
      set_timer((state >> 27) & 1,
                sealsim_read32(clint_of(self) + time + low) + (state >> 8) % 999);
      break;
    case 4:
    case 5:
      sealsim_write32(word, state);
      break;
    case 6:
    case 7:
      return state + sealsim_read32(word);
    case 8:
    case 9:
      allow_interrupts((state & 0x300) != 0);
      break;
    case 10:
      if ((chosen & marks_regions) != 0) sealsim_region_begin_warm();
      break;
    case 11:
      if ((chosen & marks_regions) != 0 && (state & 0x300) == 0) sealsim_region_end();
      break;
    case 12:
      if ((chosen & faults) != 0) return sealsim_read32(choices + 0x10000);
      break;
    default:
      if ((chosen & uses_dma) == 0 || self != 0 || dma_poll(dma) == DMA_BUSY) break;
      dma_start(dma, (void*)shared, cores[0].table, 64 + (state >> 8) % 4000, DMA_INTERRUPT);
  }
  return state;
}

void run(void) {
  const unsigned self = own_number();
  struct core* const own = &cores[self];
  const uint32_t chosen = sealsim_read32(choices);
  uint32_t state = chosen + self;
  allow_interrupts(1);
  for (unsigned round = 0; round < 24; ++round) {
    state = work(own->table, (state & 0x7000) == 0 ? 1023 : 63, state, (state >> 16) % 200);
    state = reach_out(self, next(state + own->interrupted_at), chosen);
    if (round % 8 == 7) sealsim_report(state);
  }
  leave();
}

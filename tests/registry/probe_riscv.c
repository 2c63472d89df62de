/* Uses the parts of the RISC-V core that the workloads leave alone. */
#include <sealsim.h>
#include <stdio.h>

static volatile unsigned words[2] = {100, 7};
static unsigned divide(void) { return words[0] / words[1]; }
static unsigned (*volatile indirect)(void) = divide;

/* Clears the software interrupt. It may change registers, since its one caller expects that. */
__attribute__((naked, aligned(4))) static void handler(void) {
  __asm__("li t0, 0x2000000\n sw zero, (t0)\n csrw mie, zero\n mret");
}

static void take_an_interrupt(void) {
  __asm__ volatile(
      "csrrw t1, mtvec, %0\n csrsi mstatus, 8\n li t0, 0x2000000\n li t2, 1\n sw t2, (t0)\n"
      "csrsi mie, 8\n 1: csrr t2, mie\n bnez t2, 1b\n csrw mtvec, t1"
      :
      : "r"(handler)
      : "t0", "t1", "t2");
}

int main(int argc, char** argv) {
  unsigned long value;
  __asm__ volatile("csrr %0, mhartid" : "=r"(value));
  sealsim_report(value);
  take_an_interrupt();
  __asm__ volatile("rdtime %0" : "=r"(value));
  __asm__ volatile("lw %0, 1(%1)" : "=r"(value) : "r"(words));
  for (int i = 0; i < 8; i++) value += indirect() * words[1];
  printf("%lu %s %d %d\n", value, argv[argc - 1], getchar(), fopen("input", "r") != NULL);
  return 0;
}

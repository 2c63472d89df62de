// Runs a workload as a Linux process under qemu-user, where sealsim's hooks do nothing. It prints
// the answer in hexadecimal, and exits with main's status.
#include <stdint.h>

enum { call_write = 64, call_exit = 93 };

int main(void);
uint32_t __real_workload_answer(void);

static uint32_t answer;
/// Stands in for the C library's data of one thread, such as errno.
__attribute__((used, aligned(16))) static char thread_data[2048];

uint32_t __wrap_workload_answer(void) { return answer = __real_workload_answer(); }

#ifdef __or1k__

static void system_call(long number, long first, const void* second, long third) {
  register long r11 __asm__("r11") = number;
  register long r3 __asm__("r3") = first;
  register const void* r4 __asm__("r4") = second;
  register long r5 __asm__("r5") = third;
  __asm__ volatile("l.sys 1" : "+r"(r11) : "r"(r3), "r"(r4), "r"(r5) : "memory");
}

__asm__(".section .text.start, \"ax\"\n.global _start\n_start: l.j run\nl.nop\n.previous");

// What newlib's malloc and abort need from a runtime.
void* _or1k_libc_getreent(void) { return thread_data; }
void __malloc_lock(void* thread) { (void)thread; }
void __malloc_unlock(void* thread) { (void)thread; }

void* _sbrk_r(void* thread, long more) {
  extern char __heap_start[], __heap_end[];
  static char* end = __heap_start;
  (void)thread;
  if (more > __heap_end - end) return (void*)-1;
  end += more;
  return end - more;
}

void abort(void) {
  for (;;) system_call(call_exit, 1, 0, 0);
}
#else
static void system_call(long number, long first, const void* second, long third) {
  register long a7 __asm__("a7") = number;
  register long a0 __asm__("a0") = first;
  register const void* a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
}

__asm__(
    ".section .text.start, \"ax\"\n.global _start\n_start:\n"
    ".option push\n.option norelax\nla gp, __global_pointer$\n.option pop\n"
    "la tp, thread_data\nj run\n.previous");
#endif

__attribute__((used)) static void run(void) {
  const int status = main();
  char digits[8];
  for (int i = 0; i < 8; ++i) digits[i] = "0123456789abcdef"[answer >> (28 - 4 * i) & 15];
  system_call(call_write, 1, digits, sizeof digits);
  system_call(call_exit, status, 0, 0);
}

/* Jumps to where the runtime is meant to put the handler of an alarm. */
#include <sealsim_or1k.h>
#include <stdlib.h>

SEALSIM_EXCEPTION(alarm) { exit(5); }

int main(void) {
  ((void (*)(void))0xf00)();
  return 0;
}

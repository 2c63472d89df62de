#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("[%s]", argv[i]);
  puts("");
  *(volatile int*)0x5eadbee0 = 1;
  return 0;
}

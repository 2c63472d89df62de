// The second stage of the secure boot. Each domain tests its tile, and the master starts the rest.
#include <stdio.h>
#include <string.h>

#include "subsystem.h"

enum { WAITING, READY, FAILED };

// The master reads it in each domain's SRAM.
static volatile uint32_t state = WAITING;

// FIPS 180-4's example.
static bool tile_works(void) {
  static const char answer[] =
      "\x23\x09\x7d\x22\x34\x05\xd8\x22\x86\x42\xa4\x77\xbd\xa2"
      "\x55\xb3\x2a\xad\xbc\xe4\xbd\xa0\xb3\xf7\xe3\x6c\x9d\xa7";
  uint8_t digest[28];
  return tile_write_sealed(TILE_RESET_UNSEAL_VALUE, TILE_SETTINGS, 0) == TILE_OK &&
         tile_write_sealed(TILE_RESET_UNSEAL_VALUE, TILE_ENABLE, TILE_ALL_ENGINES) == TILE_OK &&
         tile_hash(TILE_SHA2_224, "abc", 3, digest, TILE_BY_DMA) == TILE_OK &&
         memcmp(digest, answer, sizeof digest) == 0 && tile_seed_random(NULL) == TILE_OK;
}

int main(void) {
  state = tile_works() ? READY : FAILED;
  if (hart() != 0) rest();

  for (unsigned domain = 1; domain < DOMAINS; ++domain) {
    if (!boot_domain(domain)) return 1;
  }
  for (unsigned domain = 0; domain < DOMAINS; ++domain) {
    const volatile uint32_t* theirs = in_domain(domain, (uintptr_t)&state);
    while (*theirs == WAITING) {
    }
    if (*theirs == FAILED) return 1;
    char line[] = "domain ? is ready";
    line[7] = '0' + domain;
    puts(line);
  }
  return 0;
}

// Uses every function of the driver, and checks the results against the standards and against C.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "software.h"

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char* condition) {
  if (holds) return;
  printf("failed: %s\n", condition);
  exit(1);
}

static bool matches(const uint8_t* bytes, const char* hex) {
  for (; *hex != '\0'; hex += 2) {
    if (*bytes++ != strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16)) return false;
  }
  return true;
}

static const uint8_t key[] = "\x2b\x7e\x15\x16\x28\xae\xd2\xa6\xab\xf7\x15\x88\x09\xcf\x4f\x3c";
static const uint8_t block[] = "\x6b\xc1\xbe\xe2\x2e\x40\x9f\x96\xe9\x3d\x7e\x11\x73\x93\x17\x2a";

// NIST SP 800-38A and 38B, FIPS 180-4, FIPS 202 and RFC 4231.
static void check_known_answers(enum tile_way way) {
  uint8_t result[64];
  struct tile_aes request = {.input = block, .output = result, .length = 16, .tag = result};
  CHECK(tile_aes(&request, way) == TILE_OK && matches(result, "3ad77bb40d7a3660a89ecaf32466ef97"));
  request.operation = TILE_AES_CMAC, request.tag_length = 16;
  CHECK(tile_aes(&request, way) == TILE_OK && matches(result, "070a16b46b4d4144f79bdd9dd04a287c"));
  CHECK(tile_hash(TILE_SHA2_256, "abc", 3, result, way) == TILE_OK);
  CHECK(matches(result, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));
  CHECK(tile_hash(TILE_SHA3_256, "abc", 3, result, way) == TILE_OK);
  CHECK(matches(result, "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532"));
  CHECK(tile_hmac(TILE_SHA2_256, "Jefe", 4, "what do ya want for nothing?", 28, result, way) ==
        TILE_OK);
  CHECK(matches(result, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"));
}

// The text is encrypted in place, between bytes that are dirty in the cache.
static void check_alignments(enum tile_way way) {
  struct software_key keys[2];
  software_expand_key(keys, key, 16);
  for (size_t start = 0; start <= TILE_CACHE_LINE; ++start) {
    static _Alignas(64) uint8_t by_tile[512], by_software[512];
    uint8_t tag[16];
    for (size_t i = 0; i < sizeof by_tile; ++i) by_tile[i] = by_software[i] = i + start;
    struct tile_aes request = {TILE_AES_GCM,
                               0,
                               block,
                               12,
                               key,
                               start % 7,
                               by_software + start,
                               by_software + start,
                               1 + 19 * start % 300,
                               tag,
                               sizeof tag};
    software_aes(keys, &request);
    request.input = request.output = by_tile + start;
    CHECK(tile_aes(&request, way) == TILE_OK && memcmp(by_tile, by_software, sizeof by_tile) == 0);
    request.operation |= TILE_AES_DECRYPT;
    CHECK(tile_aes(&request, way) == TILE_OK && by_tile[start] == 2 * start);
    CHECK(tile_aes(&request, way) == TILE_ERROR_MISMATCH);
  }
}

static void check_curve(uint32_t curve, enum tile_way way) {
  const size_t size = tile_number_size(curve);
  uint8_t ours[132], theirs[132], first[132], second[132], two[66] = {0};
  CHECK(tile_generate_key(curve, 0, ours) == TILE_OK && tile_check_point(curve, ours) == TILE_OK);
  CHECK(tile_generate_key(curve, 1, theirs) == TILE_OK);
  CHECK(tile_public_key(curve, 1, first) == TILE_OK && memcmp(first, theirs, 2 * size) == 0);
  CHECK(tile_ecdh(curve, 0, theirs, first) == TILE_OK &&
        tile_ecdh(curve, 1, ours, second) == TILE_OK);
  CHECK(memcmp(first, second, size) == 0);

  two[size - 1] = 2;
  CHECK(tile_multiply_point(curve, two, ours, first) == TILE_OK);
  CHECK(tile_double_point(curve, ours, second) == TILE_OK && memcmp(first, second, 2 * size) == 0);
  memset(second, 0, sizeof second);
  CHECK(tile_add_points(curve, ours, ours, second) == TILE_OK &&
        memcmp(first, second, 2 * size) == 0);

  CHECK(tile_sign(curve, 0, block, 16, first, way) == TILE_OK);
  CHECK(tile_verify(curve, ours, first, block, 16, way) == TILE_OK);
  CHECK(tile_verify(curve, theirs, first, block, 16, way) == TILE_ERROR_MISMATCH);
}

static void check_random(enum tile_way way) {
  uint8_t seed[48] = {0}, first[100], second[100];
  CHECK(tile_seed_random(seed) == TILE_OK && tile_random(first, sizeof first, way) == TILE_OK);
  CHECK(tile_seed_random(seed) == TILE_OK);
  CHECK(tile_random(second, sizeof second, TILE_BY_PROCESSOR) == TILE_OK);
  CHECK(memcmp(first, second, sizeof first) == 0);
  CHECK(tile_seed_random(NULL) == TILE_OK && tile_random(second, sizeof second, way) == TILE_OK);
  CHECK(memcmp(first, second, sizeof first) != 0);
}

static void check_errors(enum tile_way way) {
  static _Alignas(64) uint8_t text[512];
  uint8_t* const nowhere = (uint8_t*)0x70000000;
  struct tile_aes request = {.slots = 7, .input = text, .output = text, .length = sizeof text};
  CHECK(tile_aes(&request, way) == TILE_ERROR_KEY);
  request.slots = 0, request.operation = TILE_AES_CBC;
  CHECK(tile_aes(&request, way) == TILE_ERROR_LENGTH);
  CHECK(tile_ecdh(0, 7, text, text) == TILE_ERROR_KEY);
  CHECK(tile_write_sealed(0, TILE_ENABLE, 0) == TILE_ERROR_SEALED);
  if (way != TILE_BY_DMA) return;
  request.operation = TILE_AES_ECB, request.output = nowhere;
  CHECK(tile_aes(&request, way) == TILE_ERROR_BUS);
  request.input = nowhere, request.output = text + 1;
  CHECK(tile_aes(&request, way) == TILE_ERROR_BUS);
}

int main(void) {
  CHECK(tile_read(TILE_ID) == TILE_ID_VALUE);
  CHECK(tile_write_sealed(TILE_RESET_UNSEAL_VALUE, TILE_ENABLE, TILE_ALL_ENGINES) == TILE_OK);
  CHECK(tile_store_key(TILE_AES, 0, key, 16) == TILE_OK);
  for (enum tile_way way = TILE_BY_PROCESSOR; way <= TILE_BY_DMA; ++way) {
    check_errors(way);
    check_known_answers(way);
    check_alignments(way);
    check_curve(way == TILE_BY_DMA ? TILE_ECC_P521 : 0, way);
    check_random(way);
    puts(way == TILE_BY_DMA ? "by DMA: all correct" : "by the processor: all correct");
  }
  return 0;
}

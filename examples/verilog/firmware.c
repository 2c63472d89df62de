// Encrypts and decrypts the example of FIPS 197, appendix C.1, with the core on the bus.
#include <sealsim_device.h>
#include <stdio.h>

#define BASE 0xa0000000
enum { COMMAND = 0x00, STATUS = 0x04, INPUT = 0x10, OUTPUT = 0x20, KEY = 0x40 };
enum { LOAD_KEY = 1, ENCRYPT, DECRYPT };
enum { DONE, BUSY };

static const char key[] = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f";
static const char plain[] = "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff";
static const char cipher[] = "\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a";

static int succeeds(uint32_t command) {
  sealsim_write32(BASE + COMMAND, command);
  uint32_t status;
  do {
    status = sealsim_read32(BASE + STATUS);
  } while (status == BUSY);
  return status == DONE;
}

static int turns(uint32_t command, const char* input, const char* expected) {
  char output[16];
  sealsim_write_bytes(BASE + INPUT, input, sizeof output);
  if (!succeeds(command)) return 0;
  sealsim_read_bytes(BASE + OUTPUT, output, sizeof output);
  return memcmp(output, expected, sizeof output) == 0;
}

int main(void) {
  sealsim_write_bytes(BASE + KEY, key, 16);
  const int passed =
      succeeds(LOAD_KEY) && turns(ENCRYPT, plain, cipher) && turns(DECRYPT, cipher, plain);
  puts(passed ? "both directions agree with FIPS 197" : "FAILED");
  return !passed;
}

// The core in aes128.v, as the secure memory controller's engine and as a device on the bus.
#include <sealsim/verilog/cipher_device.hpp>
#include <sealsim/verilog/cipher_engine.hpp>

#include "Vaes128.h"
#include "Vaes128_x2.h"

SEALSIM_PLUGIN(registry) {
  using namespace sealsim::verilog;
  registry.add<CipherEngine<Vaes128>>("aes128", "AES-128 in Verilog, at one round a clock");
  registry.add<CipherEngine<Vaes128_x2>>("aes128-x2", "AES-128 in Verilog, at two rounds a clock");
  registry.add<CipherDevice<Vaes128>>("aes128_device", "AES-128 in Verilog, behind registers");
}

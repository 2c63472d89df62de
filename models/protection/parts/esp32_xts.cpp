// The flash encryption of Espressif's chips with XTS-AES, as `espsecure --aes-xts` computes it.
#include <vector>

#include "protection/parts/parts.hpp"
#include "protection/parts/xts_cipher.hpp"

namespace sealsim::protection {
namespace {

class Esp32Xts final : public XtsCipher {
 public:
  struct Params : PartParams {
    Param<Count> key_bits{this, "key_bits", 0,
                          "the length of an AES key, 128 or 256; with 0, a key of 64 bytes means "
                          "256 and any other 128",
                          power_of_two(0, 256)};
    Param<Location> address{this, "address", 0,
                            "the offset in flash of the controller's first byte",
                            between(0, 4_GiB - 1)};

    void check() const override {
      if (key_bits != 0 && key_bits < 128) key_bits.reject("expected 0, 128 or 256");
      require_whole_blocks(address);
    }
    void describe(SchemeShape& shape) const override {
      if (key_bits == 0 && shape.counters_per_unit != 0) {
        key_bits.reject("expected 128 or 256 beside counters, since re-keying replaces the key");
      }
      describe_xts(shape);
    }
  };

  Esp32Xts(const PartContext& context, const Params& params)
      : XtsCipher(context, both_keys(context.keys, params.key_bits),
                  {.tweak_unit = 128, .first_address = params.address, .reversed = true}) {}

 private:
  static std::vector<std::uint8_t> both_keys(const Keys& keys, std::uint64_t key_bits) {
    if (key_bits == 256 || (key_bits == 0 && keys.is_configured(64))) return keys.main(64);
    if (!keys.is_configured(16)) return keys.main(32);
    // espsecure extends a key of 16 bytes in this way.
    const auto digest = sha256({keys.main(16)});
    return {digest.begin(), digest.end()};
  }
};

}  // namespace

void register_esp32_xts(Registry& registry) {
  registry.add<Esp32Xts>("esp32-xts",
                         "Espressif's AES-XTS, whose 128-byte tweak units are stored reversed");
}

}  // namespace sealsim::protection

// Ciphers that pass the data themselves through AES, and so start only once the data are there.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "protection/parts/block_timer.hpp"
#include "protection/parts/parts.hpp"
#include "protection/parts/xts_cipher.hpp"
#include "sealsim/protection/parts.hpp"

namespace sealsim::protection {
namespace {

class Ecb final : public Cipher {
 public:
  struct Params : BlockParams {
    void describe(SchemeShape& shape) const override {
      shape.independent_bytes = block_bytes;
      shape.uses_inverse_aes = true;
      shape.weaknesses.emplace_back("spotting equal blocks, since they encrypt alike everywhere");
    }
  };

  Ecb(const PartContext& context, const Params& params)
      : aes_(context.aes(context.keys.main(params.key_bytes()))), timer_{params.key_bytes()} {}

  void encrypt(Unit& unit) override {
    aes_.encrypt(unit.plaintext, unit.ciphertext);
    unit.ciphertext_ready = timer_.encryption(unit, 0);
  }

  bool decrypt(Unit& unit) override {
    aes_.decrypt(unit.ciphertext, unit.plaintext);
    unit.plaintext_ready = timer_.decryption(unit, 0);
    return true;
  }

 private:
  Aes aes_;
  BlockTimer timer_;
};

class Xts final : public XtsCipher {
 public:
  struct Params : BlockParams {
    Param<Bytes> tweak_unit{this, "tweak_unit", 0,
                            "the aligned bytes that share a tweak; 0 for the scheme's unit",
                            power_of_two(0, 4_KiB)};

    void check() const override {
      if (tweak_unit != 0 && tweak_unit < block_bytes) {
        tweak_unit.reject("expected 0, or at least one AES block of 16 bytes");
      }
    }
    void describe(SchemeShape& shape) const override { describe_xts(shape); }
  };

  Xts(const PartContext& context, const Params& params)
      : XtsCipher(
            context, context.keys.main(2 * params.key_bytes()),
            {.tweak_unit = params.tweak_unit != 0 ? params.tweak_unit : context.shape.unit_bytes}) {
  }
};

/// Elbaz et al. 2006, as Vaslin et al. describe it: each AES block carries data and a tag, made of
/// the block's number and the unit's counter, and any change to the block garbles the tag.
class PeIce final : public Cipher {
 public:
  struct Params : BlockParams {
    Param<Bytes> tag_size{this, "tag_size", 4, "the part of each 16-byte block that is tag",
                          between(1, 8)};

    void describe(SchemeShape& shape) const override {
      const std::size_t tag_bits = 8 * tag_size;
      if (shape.counter_bits >= tag_bits) {
        tag_size.reject(fmt::format("leaves no room for the address beside a {}-bit counter",
                                    shape.counter_bits));
      }
      const std::size_t blocks = divide_up(shape.unit_bytes, block_bytes - tag_size);
      shape.stored_bytes = blocks * block_bytes;
      shape.cipher_checks = true;
      shape.uses_inverse_aes = true;
      shape.check_covers_counter = true;
      const std::size_t number_bits = tag_bits - shape.counter_bits;
      const std::uint64_t last_number = (shape.range.end() / shape.unit_bytes * blocks) - 1;
      if (number_bits < 64 && (last_number >> number_bits) != 0) {
        shape.weaknesses.push_back(fmt::format(
            "relocation between far blocks, since a tag has only {} bits of address", number_bits));
      }
      if (tag_bits < 32) {
        shape.weaknesses.push_back(
            fmt::format("spoofing by chance, since a tag has only {} bits", tag_bits));
      }
    }
    [[nodiscard]] std::size_t smallest_unit() const override { return min_unit_bytes; }
  };
  PeIce(const PartContext& context, const Params& params)
      : aes_(context.aes(context.keys.main(params.key_bytes()))),
        timer_{params.key_bytes()},
        blocks_(context.shape.stored_bytes / block_bytes),
        payload_(block_bytes - params.tag_size),
        counter_bits_(context.shape.counter_bits) {}

  void encrypt(Unit& unit) override {
    add_tags(unit, unit.ciphertext);
    aes_.encrypt(unit.ciphertext, unit.ciphertext);
    unit.ciphertext_ready =
        timer_.whole(unit, unit.plaintext_ready, blocks_, payload_, unit.counters_ready);
  }

  bool decrypt(Unit& unit) override {
    const ByteSpan found(found_.data(), unit.ciphertext.size());
    const ByteSpan expected(expected_.data(), found.size());
    aes_.decrypt(unit.ciphertext, found);
    for (std::size_t block = 0; block < blocks_; ++block) {
      const ByteSpan data = data_of(unit, block);
      std::memcpy(data.data(), &found[block * block_bytes], data.size());
    }
    add_tags(unit, expected);
    const Arrival done = timer_.whole(unit, unit.ciphertext_ready, blocks_, block_bytes, 0);
    unit.plaintext_ready = Arrival::at(std::max(done.last, unit.counters_ready));
    return std::ranges::equal(found, expected);
  }

 private:
  [[nodiscard]] ByteSpan data_of(const Unit& unit, std::size_t block) const {
    const ByteSpan rest = unit.plaintext.subspan(block * payload_);
    return rest.first(std::min(payload_, rest.size()));
  }

  void add_tags(const Unit& unit, ByteSpan blocks) const {
    std::ranges::fill(blocks, 0);
    const std::uint64_t first_number = unit.address / unit.plaintext.size() * blocks_;
    const auto tag_bits = static_cast<unsigned>(8 * (block_bytes - payload_));
    for (std::size_t block = 0; block < blocks_; ++block) {
      const ByteSpan into = blocks.subspan(block * block_bytes);
      std::ranges::copy(data_of(unit, block), into.begin());
      put_bits(into, 8 * payload_, tag_bits,
               ((first_number + block) << counter_bits_) | unit.counter());
    }
  }

  Aes aes_;
  BlockTimer timer_;
  std::size_t blocks_;
  std::size_t payload_;
  unsigned counter_bits_;
  std::array<std::uint8_t, max_stored_bytes> found_{};
  std::array<std::uint8_t, max_stored_bytes> expected_{};
};

}  // namespace

void register_block_ciphers(Registry& registry) {
  registry.add<Ecb>("ecb", "AES on each block by itself");
  registry.add<Xts>("xts", "AES-XTS, with the address as the tweak");
  registry.add<PeIce>("pe-ice",
                      "AES on blocks that each carry their address and a counter as a check");
}

}  // namespace sealsim::protection

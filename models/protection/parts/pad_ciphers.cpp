// Pads that are seeded by an address and a counter.
#include <bit>
#include <cstring>

#include "protection/parts/pad_cipher.hpp"
#include "protection/parts/parts.hpp"
#include "sealsim/protection/parts.hpp"

namespace sealsim::protection {
namespace {

/// Zhang et al. 2021, Algorithm 1.
class ZhangCtr final : public PadCipher {
 public:
  struct Params : PadParams {
    void describe(SchemeShape& shape) const override {
      describe_pad(shape, 32, 4_GiB);
      shape.independent_bytes = block_bytes;
    }
  };
  ZhangCtr(const PartContext& context, const Params& params) : PadCipher(context, params) {}

 private:
  void make_pad(Aes& aes, const Unit& unit, ByteSpan pad) const override {
    for (std::size_t at = 0; at < pad.size(); at += block_bytes) {
      const std::uint64_t counter = unit.counter((unit.offset + at) / block_bytes);
      const Block seed = big_endian_block((unit.address + unit.offset + at) << 32U, counter);
      std::memcpy(&pad[at], seed.data(), block_bytes);
    }
    aes.encrypt(pad, pad);
  }
};

/// Vaslin et al. 2007, Algorithm 1 and section 4.1.
class VaslinOtp final : public PadCipher {
 public:
  static constexpr std::size_t padding_bytes = 8;

  struct Params : PadParams {
    HexBytes padding{this, "padding", "",
                     "the 8 bytes that fill the seed; if empty, they come from the key"};

    void check() const override {
      if (!padding.empty() && padding.bytes().size() != padding_bytes) {
        padding.reject("expected 16 hex digits");
      }
    }
    void describe(SchemeShape& shape) const override {
      describe_pad(shape, 32, 4_GiB);
      if (shape.unit_bytes > block_bytes) {
        shape.weaknesses.emplace_back(
            "reading one block from a known neighbour, since a unit's blocks share one pad");
      }
    }
  };
  VaslinOtp(const PartContext& context, const Params& params)
      : PadCipher(context, params, block_bytes),
        padding_(params.padding.empty() ? context.keys.derive("padding", padding_bytes)
                                        : params.padding.bytes()) {}

 private:
  void make_pad(Aes& aes, const Unit& unit, ByteSpan pad) const override {
    put_big_endian<8>(pad.data(), (unit.counter() << 32U) | unit.address);
    std::memcpy(&pad[8], padding_.data(), padding_bytes);
    aes.encrypt(pad, pad);
  }

  std::vector<std::uint8_t> padding_;
};

/// GCTR of NIST SP 800-38D. Counter block 1 is left for the tag's mask.
class GcmCtr final : public PadCipher {
 public:
  struct Params : PadParams {
    void describe(SchemeShape& shape) const override {
      describe_pad(shape, 64, Gmac::address_limit / gcm_address_scale(shape));
      shape.independent_bytes = block_bytes;
      shape.gcm_counter_blocks = true;
    }
  };
  GcmCtr(const PartContext& context, const Params& params)
      : PadCipher(context, params), address_scale_(gcm_address_scale(context.shape)) {}

 private:
  void make_pad(Aes& aes, const Unit& unit, ByteSpan pad) const override {
    // A unit has so few blocks that their numbers differ only in the last byte.
    using Lanes [[gnu::vector_size(block_bytes)]] = std::uint8_t;
    const auto number = static_cast<std::uint32_t>(2 + (unit.offset / block_bytes));
    auto seed = std::bit_cast<Lanes>(
        Gmac::counter_block(unit.address * address_scale_, unit.counter(), number));
    for (std::size_t at = 0; at < pad.size(); at += block_bytes) {
      std::memcpy(&pad[at], &seed, block_bytes);
      seed += std::bit_cast<Lanes>(big_endian_block(0, 1));
    }
    aes.encrypt(pad, pad);
  }

  std::uint64_t address_scale_;
};

}  // namespace

void register_pad_ciphers(Registry& registry) {
  registry.add<ZhangCtr>("zhang-ctr",
                         "AES counter mode, seeded by each block's address and timestamp");
  registry.add<VaslinOtp>("vaslin-otp",
                          "One AES pad of timestamp and address, repeated over the unit");
  registry.add<GcmCtr>("gcm-ctr",
                       "The counter mode of AES-GCM, with address and counter as its IV");
}

}  // namespace sealsim::protection

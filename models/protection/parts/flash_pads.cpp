// Engines that decrypt flash on the fly, with a pad that depends only on an IV and the address.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "protection/parts/pad_cipher.hpp"
#include "protection/parts/parts.hpp"

namespace sealsim::protection {
namespace {

constexpr std::size_t iv_bytes = 8;

struct FlashPadParams : PadParams {
  HexBytes iv{this, "iv", "0000000000000000", "the 8 bytes with which every counter block starts"};
  Param<Location> address{this, "address", 0, "the system address of the controller's first byte",
                          between(0, 4_GiB - 1)};

  void check() const override {
    if (iv.bytes().size() != iv_bytes) iv.reject("expected 16 hex digits");
    require_whole_blocks(address);
  }
  [[nodiscard]] std::size_t smallest_unit() const override { return block_bytes; }

  void describe(SchemeShape& shape) const final {
    if (shape.counters_per_unit != 0) {
      throw PartMismatch(
          "has no room in its seed for a counter; expected no freshness part, or gcm-ctr");
    }
    describe_pad(shape, 0, 4_GiB);
    shape.independent_bytes = block_bytes;
    shape.weaknesses.emplace_back(
        "reading one image from another that is known, since all with one key and seed share "
        "their pads");
    if (!shape.writable) return;
    shape.weaknesses.emplace_back(
        "reading what is written, since the real engine is for read-only memory: here writes reuse "
        "its pads, and their cost is not that engine's");
  }
};

/// A seed is the IV, 4 bytes that are the same for every block, and 4 that number the block.
class FlashPad : public PadCipher {
 protected:
  FlashPad(const PartContext& context, const FlashPadParams& params)
      : PadCipher(context, params), first_address_(params.address) {
    std::ranges::copy(params.iv.bytes(), iv_.begin());
  }

  /// The last 8 bytes of the seed for the block at a system address.
  [[nodiscard]] virtual std::uint64_t seed_end(std::uint32_t address) const = 0;

 private:
  void make_pad(Aes& aes, const Unit& unit, ByteSpan pad) const final {
    for (std::size_t at = 0; at < pad.size(); at += block_bytes) {
      // It wraps as a 32-bit bus does. The span has 4 GiB at most, so no two blocks share a seed.
      const auto address =
          static_cast<std::uint32_t>(first_address_ + unit.address + unit.offset + at);
      std::memcpy(&pad[at], iv_.data(), iv_bytes);
      put_big_endian<8>(&pad[at + iv_bytes], seed_end(address));
    }
    aes.encrypt(pad, pad);
    reorder(pad);
  }
  /// Puts what AES made of the seeds into the byte order of memory.
  virtual void reorder(ByteSpan pad) const = 0;

  Address first_address_;
  std::array<std::uint8_t, iv_bytes> iv_{};
};

/// NXP's On-The-Fly AES Decryption, as SPSDK computes it.
class Otfad final : public FlashPad {
 public:
  struct Params : FlashPadParams {
    Param<bool> byte_swap{this, "byte_swap", false,
                          "each 8 bytes are reversed before and after the cipher, as SPSDK's "
                          "option of that name has it"};
  };
  Otfad(const PartContext& context, const Params& params)
      : FlashPad(context, params), byte_swap_(params.byte_swap) {
    const std::vector<std::uint8_t> iv = params.iv.bytes();
    for (std::size_t i = 0; i < 4; ++i) folded_iv_ = (folded_iv_ << 8U) | (iv[i] ^ iv[i + 4]);
  }

 private:
  [[nodiscard]] std::uint64_t seed_end(std::uint32_t address) const override {
    return (folded_iv_ << 32U) | address;
  }
  void reorder(ByteSpan pad) const override {
    if (byte_swap_) reverse_each(pad, 8);
  }

  bool byte_swap_;
  std::uint64_t folded_iv_ = 0;  ///< The XOR of its halves.
};

/// ST's On-The-Fly DECryption, in its standard AES mode.
class Otfdec final : public FlashPad {
 public:
  struct Params : FlashPadParams {
    Param<Count> firmware_version{this, "firmware_version", 0, "the region's version field",
                                  between(0, 0xffff)};
    Param<Count> region{this, "region", 1, "which of the engine's regions holds the image",
                        between(1, 4)};
  };
  Otfdec(const PartContext& context, const Params& params)
      : FlashPad(context, params),
        version_and_region_((params.firmware_version << 32U) | ((params.region - 1) << 28U)) {}

 private:
  [[nodiscard]] std::uint64_t seed_end(std::uint32_t address) const override {
    return version_and_region_ | (address / block_bytes);
  }
  /// The bus is little-endian, and AES is big-endian.
  void reorder(ByteSpan pad) const override { reverse_each(pad, block_bytes); }

  std::uint64_t version_and_region_;
};

}  // namespace

void register_flash_pads(Registry& registry) {
  registry.add<Otfad>("otfad", "NXP's AES counter mode for flash, seeded by an IV and the address");
  registry.add<Otfdec>("otfdec",
                       "ST's AES counter mode for flash, seeded by a nonce, a version, a region "
                       "and the address");
}

}  // namespace sealsim::protection

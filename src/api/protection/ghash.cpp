// A block is read as a big-endian number, which makes it its polynomial with the bits reversed.
// The product of two such is one bit short, so the key's powers are kept shifted by one. A batch
// of blocks is multiplied by those powers, summed, and reduced once.
#include <algorithm>
#include <cstring>

#include "api/protection/x86_crypto.hpp"
#include "sealsim/protection/crypto.hpp"

namespace sealsim::protection {
namespace {

struct Element {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

/// An unreduced product, least significant word first.
using Product = std::array<std::uint64_t, 4>;

Element load(const std::uint8_t* bytes) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), bytes, block_bytes);
  return {be64toh(words[1]), be64toh(words[0])};
}

void add_product(Product& sum, std::size_t word, std::uint64_t left, std::uint64_t right) {
  for (unsigned bit = 0; bit < 64; ++bit) {
    const std::uint64_t chosen = left & (0 - ((right >> bit) & 1U));
    sum[word] ^= chosen << bit;
    sum[word + 1] ^= (chosen >> 1U) >> (63 - bit);
  }
}

void absorb_portably(Block& state, ByteView blocks, const std::uint64_t* powers) {
  Product sum{};
  Element carried = load(state.data());
  for (std::size_t at = 0; at < blocks.size(); at += block_bytes, powers += 2, carried = {}) {
    const Element block = load(&blocks[at]);
    add_product(sum, 0, block.low ^ carried.low, powers[0]);
    add_product(sum, 1, block.low ^ carried.low, powers[1]);
    add_product(sum, 1, block.high ^ carried.high, powers[0]);
    add_product(sum, 2, block.high ^ carried.high, powers[1]);
  }
  for (std::size_t word = 0; word < 2; ++word) {
    add_product(sum, word + 1, sum[word], ghash_modulus_high);
    sum[word + 2] ^= sum[word];
  }
  put_big_endian<8>(state.data(), sum[3]);
  put_big_endian<8>(&state[8], sum[2]);
}

#ifdef __x86_64__
[[SEALSIM_X86_CRYPTO]] void absorb_carry_less(Block& state, ByteView blocks,
                                              const std::uint64_t* powers) {
  x86::ProductSum sum;
  sum.add(x86::load(blocks.data()) ^ x86::load(&state), powers);
  for (std::size_t at = block_bytes; at < blocks.size(); at += block_bytes) {
    sum.add(x86::load(&blocks[at]), powers += 2);
  }
  x86::store(&state, sum.reduced());
}
#endif

}  // namespace

Ghash::Ghash(const Block& key, [[maybe_unused]] Method method) : absorb_(absorb_portably) {
#ifdef __x86_64__
  if (method == Method::fastest && x86::has_crypto()) absorb_ = absorb_carry_less;
#endif
  Block power = key;
  for (std::size_t slot = batch; slot-- > 0;) {
    const auto [low, high] = load(power.data());
    const std::uint64_t carry = high >> 63U;
    powers_[2 * slot] = (low << 1U) ^ carry;
    powers_[(2 * slot) + 1] = ((high << 1U) | (low >> 63U)) ^ (carry * ghash_modulus_high);
    power = hash(power);
  }
}

}  // namespace sealsim::protection

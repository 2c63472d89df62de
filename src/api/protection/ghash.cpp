// A block is read as a big-endian number, which makes it its polynomial with the bits reversed.
// The product of two such is one bit short, so the key's powers are kept shifted by one. A batch
// of blocks is multiplied by those powers, summed, and reduced once.
#include <algorithm>
#include <cstring>

#include "sealsim/protection/crypto.hpp"

#ifdef __x86_64__
#include <tmmintrin.h>
#include <wmmintrin.h>
#endif

namespace sealsim::protection {
namespace {

/// The upper half of x^128 + x^7 + x^2 + x + 1, reversed.
constexpr std::uint64_t modulus_high = 0xc200'0000'0000'0000;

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
    add_product(sum, word + 1, sum[word], modulus_high);
    sum[word + 2] ^= sum[word];
  }
  put_big_endian<8>(state.data(), sum[3]);
  put_big_endian<8>(&state[8], sum[2]);
}

#ifdef __x86_64__
bool has_carry_less_multiply() {
  return __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("ssse3");
}

__m128i load_vector(const void* bytes) {
  __m128i vector;
  std::memcpy(&vector, bytes, block_bytes);
  return vector;
}

[[gnu::target("pclmul,ssse3")]] void absorb_carry_less(Block& state, ByteView blocks,
                                                       const std::uint64_t* powers) {
  const __m128i reversal = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  __m128i carried = load_vector(state.data());
  __m128i low = _mm_setzero_si128();
  __m128i middle = low;
  __m128i high = low;
  for (std::size_t at = 0; at < blocks.size(); at += block_bytes, powers += 2) {
    const __m128i block = _mm_shuffle_epi8(load_vector(&blocks[at]) ^ carried, reversal);
    const __m128i power = load_vector(powers);
    carried = _mm_setzero_si128();
    low ^= _mm_clmulepi64_si128(block, power, 0x00);
    middle ^= _mm_clmulepi64_si128(block, power, 0x01) ^ _mm_clmulepi64_si128(block, power, 0x10);
    high ^= _mm_clmulepi64_si128(block, power, 0x11);
  }
  low ^= _mm_slli_si128(middle, 8);
  high ^= _mm_srli_si128(middle, 8);
  const __m128i modulus = _mm_set_epi64x(0, static_cast<std::int64_t>(modulus_high));
  for (int word = 0; word < 2; ++word) {
    low = _mm_shuffle_epi32(low, 0x4e) ^ _mm_clmulepi64_si128(low, modulus, 0x00);
  }
  const __m128i result = _mm_shuffle_epi8(high ^ low, reversal);
  std::memcpy(state.data(), &result, block_bytes);
}
#else
bool has_carry_less_multiply() { return false; }
constexpr auto absorb_carry_less = absorb_portably;
#endif

}  // namespace

Ghash::Ghash(const Block& key, Method method)
    : absorb_(method == Method::fastest && has_carry_less_multiply() ? absorb_carry_less
                                                                     : absorb_portably) {
  Block power = key;
  for (std::size_t slot = batch; slot-- > 0;) {
    const auto [low, high] = load(power.data());
    const std::uint64_t carry = high >> 63U;
    powers_[2 * slot] = (low << 1U) ^ carry;
    powers_[(2 * slot) + 1] = ((high << 1U) | (low >> 63U)) ^ (carry * modulus_high);
    power = hash(power);
  }
}

}  // namespace sealsim::protection

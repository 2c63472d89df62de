// AES and GHASH with the host's own instructions. Call these only if `x86::has_crypto()`.
#pragma once

#include <cstring>

#include "sealsim/protection/crypto.hpp"

namespace sealsim::protection {

/// The upper half of x^128 + x^7 + x^2 + x + 1, with its bits reversed.
inline constexpr std::uint64_t ghash_modulus_high = 0xc200'0000'0000'0000;

}  // namespace sealsim::protection

#ifdef __x86_64__
#include <smmintrin.h>
#include <wmmintrin.h>

#define SEALSIM_X86_CRYPTO gnu::target("aes,pclmul,avx")

namespace sealsim::protection::x86 {

inline bool has_crypto() {
  return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
         __builtin_cpu_supports("avx");
}

[[SEALSIM_X86_CRYPTO]] inline __m128i load(const void* bytes) {
  __m128i vector;
  std::memcpy(&vector, bytes, block_bytes);
  return vector;
}

[[SEALSIM_X86_CRYPTO]] inline void store(void* bytes, __m128i vector) {
  std::memcpy(bytes, &vector, block_bytes);
}

/// To decrypt, `keys` are those of FIPS 197's equivalent inverse cipher.
template <std::size_t Rounds, bool Encrypts>
[[SEALSIM_X86_CRYPTO]] inline __m128i aes(const Block* keys, __m128i block) {
  block ^= load(keys);
#pragma GCC unroll 13
  for (std::size_t round = 1; round < Rounds; ++round) {
    const __m128i key = load(&keys[round]);
    block = Encrypts ? _mm_aesenc_si128(block, key) : _mm_aesdec_si128(block, key);
  }
  const __m128i key = load(&keys[Rounds]);
  return Encrypts ? _mm_aesenclast_si128(block, key) : _mm_aesdeclast_si128(block, key);
}

/// A sum of products in GHASH's field, which is reduced only once, at the end. ghash.cpp explains
/// how blocks and the key's powers are represented.
class ProductSum {
 public:
  [[SEALSIM_X86_CRYPTO]] void add(__m128i block, const std::uint64_t* power) {
    const __m128i left = reversed(block);
    const __m128i right = load(power);
    low_ ^= _mm_clmulepi64_si128(left, right, 0x00);
    middle_ ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    high_ ^= _mm_clmulepi64_si128(left, right, 0x11);
  }

  /// Adds GCM's last block, for a ciphertext of `bytes` and no associated data.
  [[SEALSIM_X86_CRYPTO]] void add_lengths(std::size_t bytes, const std::uint64_t* power) {
    const __m128i bits = _mm_cvtsi64_si128(static_cast<std::int64_t>(8 * bytes));
    low_ ^= _mm_clmulepi64_si128(bits, load(power), 0x00);
    middle_ ^= _mm_clmulepi64_si128(bits, load(power), 0x10);
  }

  [[nodiscard, SEALSIM_X86_CRYPTO]] __m128i reduced() const {
    return reversed(high_ ^ fold(fold(low_) ^ middle_));
  }

 private:
  /// Reduces the lower half of `sum` into the 128 bits above it.
  [[SEALSIM_X86_CRYPTO]] static __m128i fold(__m128i sum) {
    const __m128i modulus = _mm_set_epi64x(0, static_cast<std::int64_t>(ghash_modulus_high));
    return _mm_shuffle_epi32(sum, 0x4e) ^ _mm_clmulepi64_si128(sum, modulus, 0x00);
  }
  [[SEALSIM_X86_CRYPTO]] static __m128i reversed(__m128i block) {
    return _mm_shuffle_epi8(block,
                            _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }

  __m128i low_{};
  __m128i middle_{};
  __m128i high_{};
};

}  // namespace sealsim::protection::x86
#endif

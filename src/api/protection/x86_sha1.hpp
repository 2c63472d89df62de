// SHA-1 with the host's own instructions. Use it only if `x86::has_sha()`.
#pragma once

#include "sealsim/protection/crypto.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

#include <cstring>
#include <utility>

#define SEALSIM_X86_SHA gnu::target("sha,sse4.1")

namespace sealsim::protection::x86 {

inline bool has_sha() {
  static const bool has_it = [] {
    unsigned unused = 0;
    unsigned features = 0;
    return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
           (features & bit_SHA) != 0 && __builtin_cpu_supports("sse4.1");
  }();
  return has_it;
}

/// The hash of FIPS 180-4, over a message that is already padded.
class Sha1 {
 public:
  [[SEALSIM_X86_SHA]] void compress(ByteView blocks) {
    for (; !blocks.empty(); blocks = blocks.subspan(64)) {
      Round round{abcd_,
                  {},
                  words(blocks.data()),
                  words(&blocks[16]),
                  words(&blocks[32]),
                  words(&blocks[48])};
      run_rounds(round, std::make_index_sequence<20>{});
      e_ = _mm_sha1nexte_epu32(round.earlier_abcd, e_);
      abcd_ = add(abcd_, round.abcd);
    }
  }

  [[nodiscard, SEALSIM_X86_SHA]] std::array<std::uint8_t, 20> digest() const {
    std::array<std::uint8_t, 20> bytes;
    const __m128i first = reversed(abcd_);
    std::memcpy(bytes.data(), &first, sizeof first);
    put_big_endian<4>(&bytes[sizeof first], static_cast<std::uint32_t>(_mm_extract_epi32(e_, 3)));
    return bytes;
  }

 private:
  /// The working variables, and the next 16 words of the message schedule.
  struct Round {
    __m128i abcd;
    __m128i earlier_abcd;  ///< Four rounds ago, which gives the variable e.
    __m128i w0;
    __m128i w1;
    __m128i w2;
    __m128i w3;
  };
  using Words [[gnu::vector_size(16)]] = std::uint32_t;

  template <std::size_t... Steps>
  [[SEALSIM_X86_SHA, gnu::always_inline]] void run_rounds(
      Round& round, std::index_sequence<Steps...> /*steps*/) const {
    (run_four_rounds<Steps>(round), ...);
  }
  template <std::size_t Step>
  [[SEALSIM_X86_SHA, gnu::always_inline]] void run_four_rounds(Round& round) const {
    const auto [abcd, earlier_abcd, w0, w1, w2, w3] = round;
    const __m128i input = Step == 0 ? add(e_, w0) : _mm_sha1nexte_epu32(earlier_abcd, w0);
    const __m128i w4 = _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w0, w1) ^ w2, w3);
    round = {_mm_sha1rnds4_epu32(abcd, input, Step / 5), abcd, w1, w2, w3, w4};
  }

  /// Four big-endian words, the first in the highest lane. They are loaded in halves, since a host
  /// is slow to load in one piece what it has just stored in two.
  [[SEALSIM_X86_SHA]] static __m128i words(const std::uint8_t* bytes) {
    std::int64_t second = 0;
    std::memcpy(&second, bytes + sizeof second, sizeof second);
    return reversed(_mm_insert_epi64(_mm_loadu_si64(bytes), second, 1));
  }
  [[SEALSIM_X86_SHA]] static __m128i reversed(__m128i bytes) {
    return _mm_shuffle_epi8(bytes,
                            _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }
  static __m128i add(__m128i left, __m128i right) {
    return std::bit_cast<__m128i>(std::bit_cast<Words>(left) + std::bit_cast<Words>(right));
  }

  __m128i abcd_ = std::bit_cast<__m128i>(Words{0x1032'5476, 0x98ba'dcfe, 0xefcd'ab89, 0x6745'2301});
  __m128i e_ = std::bit_cast<__m128i>(Words{0, 0, 0, 0xc3d2'e1f0});
};

}  // namespace sealsim::protection::x86
#endif

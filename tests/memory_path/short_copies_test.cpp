// The copies, XORs and comparisons that have special cases for the usual sizes of lines and tags.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "protection/codec/same_bytes.hpp"
#include "sealsim/copy_burst.hpp"
#include "sealsim/protection/crypto.hpp"

namespace sealsim::test {
namespace {

constexpr std::size_t longest = 140;

std::vector<std::uint8_t> seeded_bytes(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::uint8_t> bytes(longest + 1);
  std::ranges::generate(bytes, [&] { return random(); });
  return bytes;
}

TEST(ShortCopies, ChangeExactlyTheirOwnBytesAtEverySize) {
  const std::vector<std::uint8_t> from = seeded_bytes(1);
  const std::vector<std::uint8_t> before = seeded_bytes(2);
  for (std::size_t size = 0; size <= longest; ++size) {
    std::vector<std::uint8_t> copied = before;
    std::vector<std::uint8_t> xored = before;
    copy_burst(copied.data(), from.data(), size);
    protection::xor_bytes({xored.data(), size}, xored, from);
    for (std::size_t at = 0; at <= longest; ++at) {
      ASSERT_EQ(copied[at], at < size ? from[at] : before[at]) << size;
      ASSERT_EQ(xored[at], at < size ? before[at] ^ from[at] : before[at]) << size;
    }
  }
}

TEST(SameBytes, SeesOneChangedByteAnywhereAndNonePastTheEnd) {
  const std::vector<std::uint8_t> bytes = seeded_bytes(1);
  for (std::size_t size = 0; size <= longest; ++size) {
    for (std::size_t changed = 0; changed <= size; ++changed) {
      std::vector<std::uint8_t> other = bytes;
      other[changed] ^= 0x80U;
      ASSERT_EQ(protection::same_bytes({bytes.data(), size}, other.data()), changed == size)
          << changed << " of " << size;
    }
  }
}

}  // namespace
}  // namespace sealsim::test

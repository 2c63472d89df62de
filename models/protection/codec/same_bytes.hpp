#pragma once

#include <cstdint>
#include <cstring>

#include "sealsim/protection/crypto.hpp"

namespace sealsim::protection {

/// Whether `other` starts with `bytes`. Tags and digests are short and freshly stored, and memcmp's
/// wide loads would have to wait until those stores have reached the host's cache.
inline bool same_bytes(ByteView bytes, const std::uint8_t* other) {
  std::uint64_t difference = 0;
  std::size_t at = 0;
  const auto compare_word = [&] {
    std::uint64_t left = 0;
    std::uint64_t right = 0;
    std::memcpy(&left, &bytes[at], sizeof left);
    std::memcpy(&right, other + at, sizeof right);
    difference |= left ^ right;
    at += sizeof difference;
  };
  const auto compare_line = [&] {
#pragma GCC unroll 8
    for (int word = 0; word < 8; ++word) compare_word();
  };
  // The usual lines, digests and tags need no loop.
  if (bytes.size() == 64) {
    compare_line();
    return difference == 0;
  }
  if (bytes.size() == 8 || bytes.size() == 16) {
    compare_word();
    if (bytes.size() == 16) compare_word();
    return difference == 0;
  }
  while (at + 64 <= bytes.size()) compare_line();
  while (at + sizeof difference <= bytes.size()) compare_word();
  for (; at < bytes.size(); ++at) difference |= static_cast<std::uint64_t>(bytes[at] ^ other[at]);
  return difference == 0;
}

}  // namespace sealsim::protection

// A fast copy of one cache line. Every simulated miss copies its line several times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sealsim {

/// As memcpy, but with no call for the usual cache lines, of 16, 32 or 64 bytes, or for a tag of 8.
inline void copy_burst(std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  // GCC would turn one copy of 64 bytes into a call wherever it guesses that the case is rare.
  const auto copy_16 = [&](std::size_t at) { std::memcpy(to + at, from + at, 16); };
  if (bytes == 64) {
    copy_16(0);
    copy_16(16);
    copy_16(32);
    copy_16(48);
  } else if (bytes == 16) {
    copy_16(0);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else if (bytes == 32) {
    copy_16(0);
    copy_16(16);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace sealsim

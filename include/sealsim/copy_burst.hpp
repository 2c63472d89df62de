// A fast copy of one cache line. Every simulated miss copies its line several times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sealsim {

/// As memcpy, but with no call for the usual cache lines, of 16, 32 or 64 bytes, or for a tag of 8.
inline void copy_burst(std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else if (bytes == 64) {
    std::memcpy(to, from, 64);
  } else if (bytes == 32) {
    std::memcpy(to, from, 32);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace sealsim

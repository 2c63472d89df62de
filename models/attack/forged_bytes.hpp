// The off-chip bytes that differ from what the chip put there.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sealsim/transfer.hpp"

namespace sealsim::attack {

class ForgedBytes {
 public:
  void set(Address address, std::uint8_t value);
  /// A quick test that rules out nearly every transfer.
  [[nodiscard]] bool may_overlap(AddressRange range) const {
    if (chunks_.empty()) return false;
    for (Address chunk = range.base / chunk_bytes; chunk * chunk_bytes < range.end(); ++chunk) {
      if (ever_forged_[chunk % ever_forged_.size()]) return true;
    }
    return false;
  }

  /// Puts the forged bytes into a read that has been answered, and appends their addresses.
  void apply(const Request& read, std::vector<Address>& addresses) const;
  void forget(AddressRange range);
  /// Forgets the bytes that `write` changes, but not those that it only copies back.
  void forget_changed(const Request& write);

 private:
  static constexpr std::size_t chunk_bytes = 64;
  struct Chunk {
    std::uint64_t forged = 0;  ///< A bit for each byte.
    std::array<std::uint8_t, chunk_bytes> values{};
  };

  template <class Predicate>
  void forget_if(AddressRange range, Predicate predicate);

  std::unordered_map<Address, Chunk> chunks_;
  std::bitset<4096> ever_forged_;  ///< By the low bits of a chunk's number.
};

}  // namespace sealsim::attack

// Saves the host from hashing the same bytes again. It is no part of the simulated chip.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "protection/codec/same_bytes.hpp"
#include "protection/metadata/sparse_table.hpp"
#include "sealsim/copy_burst.hpp"
#include "sealsim/protection/crypto.hpp"

namespace sealsim::protection {

/// The latest digest of each address, under one key. It is used again only for a message that is
/// the same in every byte, so a tampered message is always hashed afresh.
class DigestCache {
 public:
  using Digest = std::array<std::uint8_t, 32>;

  /// Messages have `message_bytes` each, and their addresses lie `spacing` apart, a power of two.
  /// It grows to at most `capacity_bytes`, a power of two, and addresses then share entries.
  DigestCache(std::size_t message_bytes, std::size_t spacing, std::size_t capacity_bytes)
      : message_bytes_(message_bytes),
        address_shift_(std::countr_zero(spacing)),
        index_mask_((capacity_bytes / std::bit_ceil(header_bytes + message_bytes)) - 1),
        entries_(header_bytes + message_bytes) {}

  [[nodiscard]] bool takes(ByteView message) const { return message.size() == message_bytes_; }

  /// The digest of `message` at `address`, valid until the next call. If it does not have that
  /// one, `hash` has to write it to the address that it is given.
  template <class Hash>
  const std::uint8_t* get(Address address, ByteView message, Hash hash) {
    std::uint8_t* const entry = entries_[index_of(address)].data();
    // An entry starts as zeros, which no inverted address is.
    const Address owner = ~address;
    std::uint8_t* const digest = entry + sizeof owner;
    std::uint8_t* const remembered = entry + header_bytes;
    if (!same_bytes(message, remembered) || std::memcmp(entry, &owner, sizeof owner) != 0) {
      hash(digest);
      std::memcpy(entry, &owner, sizeof owner);
      copy_burst(remembered, message.data(), message.size());
    }
    return digest;
  }
  void prefetch(Address address) const { entries_.prefetch(index_of(address)); }

 private:
  [[nodiscard]] std::uint64_t index_of(Address address) const {
    return (address >> address_shift_) & index_mask_;
  }

  static constexpr std::size_t header_bytes = sizeof(Address) + sizeof(Digest);

  std::size_t message_bytes_;
  int address_shift_;
  std::uint64_t index_mask_;
  SparseTable entries_;
};

}  // namespace sealsim::protection

#include "forged_bytes.hpp"

#include <bit>

namespace sealsim::attack {
namespace {

template <class Action>
void for_each_bit(std::uint64_t bits, Action action) {
  for (; bits != 0; bits &= bits - 1) action(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace

void ForgedBytes::set(Address address, std::uint8_t value) {
  Chunk& chunk = chunks_[align_down(address, chunk_bytes)];
  chunk.forged |= std::uint64_t{1} << (address % chunk_bytes);
  chunk.values[address % chunk_bytes] = value;
  ever_forged_.set((address / chunk_bytes) % ever_forged_.size());
}

void ForgedBytes::apply(const Request& read, std::vector<Address>& addresses) const {
  const AddressRange range = read.range();
  for (Address base = align_down(range.base, chunk_bytes); base < range.end();
       base += chunk_bytes) {
    const auto found = chunks_.find(base);
    if (found == chunks_.end()) continue;
    for_each_bit(found->second.forged, [&](unsigned i) {
      if (!range.contains(base + i)) return;
      read.data[base + i - range.base] = found->second.values[i];
      addresses.push_back(base + i);
    });
  }
}

template <class Predicate>
void ForgedBytes::forget_if(AddressRange range, Predicate predicate) {
  for (Address base = align_down(range.base, chunk_bytes); base < range.end();
       base += chunk_bytes) {
    const auto found = chunks_.find(base);
    if (found == chunks_.end()) continue;
    Chunk& chunk = found->second;
    for_each_bit(chunk.forged, [&](unsigned i) {
      if (range.contains(base + i) && predicate(base + i, chunk.values[i])) {
        chunk.forged &= ~(std::uint64_t{1} << i);
      }
    });
    if (chunk.forged == 0) chunks_.erase(found);
  }
}

void ForgedBytes::forget(AddressRange range) {
  forget_if(range, [](Address /*address*/, std::uint8_t /*value*/) { return true; });
}

void ForgedBytes::forget_changed(const Request& write) {
  forget_if(write.range(), [&](Address address, std::uint8_t value) {
    return write.data[address - write.address] != value;
  });
}

}  // namespace sealsim::attack

#include "protection/codec/codec.hpp"

#include <algorithm>
#include <cstring>

#include "sealsim/copy_burst.hpp"

namespace sealsim::protection {
namespace {

template <class Range>
bool all_zero(const Range& values) {
  return std::ranges::all_of(values, [](auto value) { return value == 0; });
}

}  // namespace

Codec::Codec(const RegionPlan& plan, std::uint64_t epoch, PartResources& resources)
    : shape_(&plan.shape),
      whole_tag_(shape_->whole_tag_bytes),
      overlaps_(plan.scheme->overlap),
      last_tag_mask_(
          static_cast<std::uint8_t>(0xff << ((8 * shape_->tag_bytes) - shape_->tag_bits))),
      cipher_(plan, plan.scheme->cipher, epoch, resources),
      authenticator_(plan, plan.scheme->authenticator, epoch, resources) {
  if (plan.has_counters()) freshness_ = {plan, plan.scheme->freshness, epoch, resources};
}

[[gnu::flatten]] Codec::Sealed Codec::seal(Unit& unit, ByteSpan tag) const {
  unit.aead_tag = whole_tag_;
  unit.opening = false;
  unit.stored_tag = {};
  if (cipher_) {
    cipher_.call(*unit.engines, [&](Cipher& part) { part.encrypt(unit); });
  } else {
    std::ranges::copy(unit.plaintext, unit.ciphertext.begin());
    unit.ciphertext_ready = unit.plaintext_ready;
  }
  const Cycle enciphered = unit.ciphertext_ready.last;
  if (whole_tag_.empty()) return {enciphered, enciphered};
  if (!overlaps_ && authenticator_) {
    unit.plaintext_ready = Arrival::at(enciphered);
    unit.counters_ready = enciphered;
  }
  const Cycle complete = std::max(enciphered, sign(unit, whole_tag_).last);
  copy_burst(tag.data(), whole_tag_.data(), tag.size());
  tag.back() &= last_tag_mask_;
  return {enciphered, complete};
}

std::size_t Codec::first_bad_piece(const Unit& unit, ByteView stored) const {
  const ByteSpan computed(whole_tag_.data(), stored.size());
  // The bits beyond the tag's length take the stored value, so that they cannot differ.
  computed.back() = static_cast<std::uint8_t>((computed.back() & last_tag_mask_) |
                                              (stored.back() & ~last_tag_mask_));
  const std::size_t pieces = shape_->unit_bytes / shape_->check_bytes;
  const std::size_t share = computed.size() / pieces;
  std::size_t order = 0;
  for (; order + 1 < pieces; ++order) {
    const std::size_t at = ((unit.burst_start / shape_->check_bytes) + order) % pieces * share;
    if (std::memcmp(&computed[at], &stored[at], share) != 0) break;
  }
  return order;
}

void Codec::make_leaf(const Unit& unit, ByteSpan leaf) const {
  // A unit that was never written has a leaf of zeros, so an untouched tree needs no setting up.
  if (all_zero(unit.counters) && all_zero(unit.plaintext)) {
    std::ranges::fill(leaf, 0);
    return;
  }
  copy_burst(leaf.data(), unit.ciphertext.data(), unit.ciphertext.size());
  for (std::size_t i = 0; i < shape_->counters_per_unit; ++i) {
    put_big_endian<8>(&leaf[unit.ciphertext.size() + (8 * i)], unit.counters[i]);
  }
  // Without this, a ciphertext of zeros would pass for a unit that was never written.
  leaf.back() = 1;
}

}  // namespace sealsim::protection

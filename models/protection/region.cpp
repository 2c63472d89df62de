// Building a region, and all that happens to it outside simulated time.

#include <algorithm>
#include <cstring>

#include "region_steps.hpp"

namespace sealsim::protection {
namespace {

template <class Range>
bool all_zero(const Range& values) {
  return std::ranges::all_of(values, [](auto value) { return value == 0; });
}

/// Calls `visit` with the index of each element of an array that `range` touches.
template <class Visit>
void for_each_touched(AddressRange array, std::size_t stride, AddressRange range, Visit visit) {
  if (array.size == 0 || !array.overlaps(range)) return;
  const std::uint64_t first = (std::max(array.base, range.base) - array.base) / stride;
  const std::uint64_t end = divide_up(std::min(array.end(), range.end()) - array.base, stride);
  for (std::uint64_t index = first; index < end; ++index) visit(index);
}

}  // namespace

Region::Region(Datapath& datapath, const RegionPlan& plan)
    : datapath_(datapath),
      plan_(plan),
      shape_(plan.shape),
      scheme_(*plan.scheme),
      unit_shift_(static_cast<unsigned>(std::countr_zero(shape_.unit_bytes))),
      release_(scheme_.release),
      on_alarm_(scheme_.on_alarm),
      has_counters_(plan.zones[counter_zone].exists()),
      checks_(shape_.tag_bytes != 0 || shape_.cipher_checks || plan.has_tree()),
      streams_((shape_.uses_pad || !scheme_.cipher.chosen()) &&
               (!checks_ || release_ != Release::after_check)),
      cipher_cause_(scheme_.cipher.chosen() ? &Waits::cipher : &Waits::tag),
      codec_(make_codec()),
      metadata_(datapath, plan),
      unchecked_(scheme_.window, 0) {
  const bool may_repeat = !has_counters_ || shape_.counters_repeat ||
                          scheme_.freshness->overflow_action() == OverflowAction::wrap;
  if (shape_.uses_pad && may_repeat && shape_.counter_bits <= PadHistory::max_bits) {
    pads_.emplace(shape_.counter_bits);
  }
}

Region::Codec Region::make_codec() const {
  PartContext context{shape_, Keys(plan_.key, epoch_)};
  Codec codec;
  if (scheme_.cipher.chosen()) codec.cipher = scheme_.cipher.make(context);
  if (scheme_.authenticator.chosen()) codec.authenticator = scheme_.authenticator.make(context);
  if (has_counters_) codec.freshness = scheme_.freshness.make(context);
  return codec;
}

ByteSpan Region::make_leaf(const Work& work, Leaf& leaf) const {
  const Unit& unit = work.unit;
  const ByteSpan bytes(leaf.data(), unit.ciphertext.size() + (8 * shape_.counters_per_unit) + 1);
  if (all_zero(unit.counters) && all_zero(unit.plaintext)) {
    std::ranges::fill(bytes, 0);
    return bytes;
  }
  std::ranges::copy(unit.ciphertext, bytes.begin());
  for (std::size_t i = 0; i < shape_.counters_per_unit; ++i) {
    put_big_endian<8>(&bytes[unit.ciphertext.size() + (8 * i)], unit.counters[i]);
  }
  // Without this, a ciphertext of zeros would pass for a unit that was never written.
  bytes.back() = 1;
  return bytes;
}

void Region::alarm(Cycle at, const Work& work, const char* reason) {
  datapath_.raise_alarm(at, work.unit.address, reason, on_alarm_);
}

void Region::seal_line_of_tags(std::uint64_t index) {
  const Zone& tags = plan_.zones[tag_zone];

  const std::uint64_t first = index - tags.slot_of(index);
  const std::uint64_t end = std::min(plan_.units, first + tags.units_per_item);
  for (std::uint64_t unit = first; unit < end; ++unit) ensure_sealed(unit);
}

// A unit is sealed before its counters first change, so they are still zeros.
void Region::seal_zeros(std::uint64_t index) {
  Work work(plan_, index, datapath_.idle_engines);
  std::fill_n(work.counters.begin(), work.unit.counters.size(), 0);
  std::ranges::fill(work.unit.plaintext, 0);
  poke_unit(work, true);
}

void Region::peek_counters(Work& work) {
  if (!has_counters_) return;
  Item counters;
  metadata_.peek(counters, counter_zone, work.index);
  read_counters(work, counters.bytes);
}

bool Region::peek_unit(Work& work) {
  datapath_.port.debug(Command::read, plan_.stored_at(work.index), work.stored);
  bool intact = decipher(codec_, work);
  if (codec_.authenticator) {
    Item tags;
    ByteView stored = work.tag;
    if (plan_.zones[tag_zone].exists()) {
      metadata_.peek(tags, tag_zone, work.index);
      stored = tag_in(tags, work.index);
    }
    std::array<std::uint8_t, max_tag_bytes> computed{};
    codec_.authenticator->sign(work.unit, {computed.data(), shape_.tag_bytes});
    intact = intact && std::equal(stored.begin(), stored.end(), computed.begin());
  }
  if (plan_.tree_covers_data) {
    Leaf leaf;
    intact = intact && metadata_.peek_at_leaf(work.index, make_leaf(work, leaf));
  }
  return intact;
}

void Region::poke_unit(Work& work, bool with_tag) {
  encipher(codec_, work);
  if (codec_.authenticator && with_tag) codec_.authenticator->sign(work.unit, work.tag);
  datapath_.port.debug(Command::write, plan_.stored_at(work.index), work.stored);
  if (with_tag && plan_.zones[tag_zone].exists()) {
    Item tags;
    metadata_.peek(tags, tag_zone, work.index);
    std::ranges::copy(work.tag, tag_in(tags, work.index).begin());
    metadata_.poke(tags);
  }
}

// The counters stay as they are, or loading a program would change when they overflow.
void Region::debug_write(std::uint64_t index, const Slice& slice) {
  const bool was_sealed = sealed_.test(index);
  if (!was_sealed && all_zero(slice.data)) return;
  sealed_.set(index);

  Work work(plan_, index, datapath_.idle_engines);
  peek_counters(work);
  std::ranges::fill(work.unit.plaintext, 0);
  // Merging into a tampered unit must not make it pass.
  const bool intact = !was_sealed || slice.data.size() == shape_.unit_bytes || peek_unit(work);
  if (!intact && shape_.cipher_checks) return;
  std::ranges::copy(slice.data, &work.unit.plaintext[slice.offset]);
  poke_unit(work, intact);
  if (intact && plan_.tree_covers_data) {
    Leaf leaf;
    metadata_.poke_leaf(index, make_leaf(work, leaf));
  }
}

void Region::debug(const Request& request) {
  const std::uint64_t last = index_of(request.range().end() - 1);
  for (std::uint64_t index = index_of(request.address); index <= last; ++index) {
    const Slice slice = slice_of(request, index);
    if (!request.is_read()) {
      debug_write(index, slice);
    } else if (sealed_.test(index)) {
      Work work(plan_, index, datapath_.idle_engines);
      peek_counters(work);
      peek_unit(work);
      std::memcpy(slice.data.data(), &work.unit.plaintext[slice.offset], slice.data.size());
    } else {
      std::ranges::fill(slice.data, 0);
    }
  }
}

void Region::materialise(AddressRange off_chip) {
  for_each_touched({plan_.range().base, plan_.units_in_place * plan_.stride}, plan_.stride,
                   off_chip, [&](std::uint64_t index) { ensure_sealed(index); });
  for_each_touched(plan_.spill, plan_.stride, off_chip,
                   [&](std::uint64_t index) { ensure_sealed(plan_.units_in_place + index); });
  for (std::size_t zone = 0; zone < plan_.zones.size(); ++zone) {
    const Zone& layout = plan_.zones[zone];
    for_each_touched(layout.range(), layout.stride, off_chip, [&](std::uint64_t index) {
      if (zone == tag_zone) {
        prepare(index * layout.units_per_item);
      } else {
        metadata_.materialise(zone, index);
      }
    });
  }
}

}  // namespace sealsim::protection

#include "protection/schedule/burst_writer.hpp"

#include <algorithm>

#include "protection/codec/parity.hpp"

namespace sealsim::protection {
namespace {

/// Returns `size` bytes at `offset`. The buffer only grows, so its padding stays zero.
ByteSpan room_in(std::vector<std::uint8_t>& buffer, std::size_t offset, std::size_t size) {
  if (buffer.size() < offset + size) buffer.resize(offset + size);
  return ByteSpan(buffer).subspan(offset, size);
}

}  // namespace

bool BurstWriter::can_join(Address address) const {
  // An uncached counter is written just before its unit, so each unit has a burst of its own.
  return plan_.zones[counter_zone].place != Place::uncached &&
         burst_around(range_.base, plan_, rules_).contains(address);
}

SealTimes BurstWriter::add(const Codec& codec, UnitBuffer& segment, Cycle not_before) {
  if (empty()) {
    range_ = {segment.range().base, 0};
    latest_tweak_ = {};
  }
  range_.size += segment.range().size;

  Unit& unit = segment.unit;
  const AddressRange place = plan_.stored_range(segment.range());
  const ByteSpan stored =
      room_in(stored_, empty() ? 0 : place.base - segments_.front().stored_at, place.size);
  unit.ciphertext = stored.first(stored.size() - plan_.inline_tag_bytes);
  unit.latest_tweak = &latest_tweak_;
  const std::size_t count = segments_.size();
  const ByteSpan tag = plan_.zones[tag_zone].exists()
                           ? room_in(tags_, count * plan_.tag_stride, plan_.shape.tag_bytes)
                           : stored.last(plan_.inline_tag_bytes);
  if (!datapath_.observers.empty()) {
    observed_plaintext_.insert(observed_plaintext_.end(), unit.plaintext.begin(),
                               unit.plaintext.end());
  }
  const Codec::Sealed sealed = codec.seal(unit, tag);
  if (plan_.parity.size != 0) {
    make_parity(unit.ciphertext, tag, room_in(parity_, count * parity_bytes, parity_bytes));
  }
  if (plan_.tree_covers_data) {
    const std::size_t size = leaf_bytes(plan_.shape);
    codec.make_leaf(unit, room_in(leaves_, count * size, size));
  }

  SealTimes times{sealed.enciphered + plan_.scheme->write_cycles, sealed.complete};
  times.may_leave = std::max(not_before, times.enciphered);
  if (plan_.tags_travel_with_data() || !rules_.overlaps) {
    times.may_leave = std::max(times.may_leave, times.complete);
  }
  segments_.push_back({segment.index, place.base, sealed.enciphered, times});
  return times;
}

StoredBurst BurstWriter::store() {
  const AddressRange place = plan_.stored_range(range_);
  for (PlaintextObserver* observer : datapath_.observers)
    observer->sealed(range_.base, observed_plaintext_);
  observed_plaintext_.clear();
  Cycle ready = segments_.front().times.may_leave;
  if (datapath_.port.posts_writes()) {
    for (const Segment& segment : segments_) ready = std::max(ready, segment.times.may_leave);
  }
  if (plan_.has_tags_in_ecc())
    datapath_.port.write_beside(place.base, tags_address(), packed_tags());
  StoredBurst burst{OffChipBurst(datapath_.port, Command::write, AccessKind::data, place.base,
                                 {stored_.data(), place.size}, ready, 0, place.size - range_.size)};
  wait_for_late_segments(burst);
  store_tags(burst);
  if (plan_.parity.size != 0) store_parity(burst);
  burst.done = burst.tags_stored;
  if (plan_.tree_covers_data) bind_leaves(burst);
  segments_.clear();
  if (datapath_.is_timed()) region_.unstored.plaintext.clear();
  return burst;
}

// The burst starts when its first segment may leave, and pauses for a later one that is not ready.
void BurstWriter::wait_for_late_segments(StoredBurst& burst) {
  Cycle pause = 0;
  for (std::size_t i = 1; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    const Cycle lateness = segment.times.may_leave - burst.data.cycle_of(segment.stored_at);
    if (lateness <= pause) continue;
    pause = lateness;
    burst.late = segment.times;
  }
  datapath_.port.extend(pause);
  burst.data_stored = burst.data.response.last_word + pause;
}

void BurstWriter::store_tags(StoredBurst& burst) {
  Cycle all_complete = 0;
  for (const Segment& segment : segments_) {
    all_complete = std::max(all_complete, segment.times.complete);
  }
  burst.tags_stored = std::max(burst.data_stored, all_complete);
  const Zone& zone = plan_.zones[tag_zone];
  if (!zone.exists() || plan_.has_tags_in_ecc()) return;

  const std::size_t tag_bytes = plan_.shape.tag_bytes;
  if (zone.place == Place::uncached) {
    const Cycle stored = datapath_.port.transfer(Command::write, AccessKind::tag, tags_address(),
                                                 packed_tags(), all_complete);
    burst.tags_stored = std::max(burst.tags_stored, stored);
    return;
  }
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    MetadataItem item;
    metadata_.fetch(item, tag_zone, segment.unit, burst.data.issued());
    metadata_.confirm_for_change(item);
    copy_burst(&item.bytes[zone.slot_of(segment.unit) * plan_.tag_stride],
               &tags_[i * plan_.tag_stride], tag_bytes);
    const Cycle stored = metadata_.store(item, std::max(segment.times.complete, item.arrived));
    burst.tags_stored = std::max(burst.tags_stored, stored);
  }
}

[[gnu::noinline]] void BurstWriter::store_parity(StoredBurst& burst) {
  const Cycle stored = datapath_.port.transfer(
      Command::write, AccessKind::tag, plan_.parity.base + (segments_.front().unit * parity_bytes),
      {parity_.data(), segments_.size() * parity_bytes}, burst.tags_stored);
  burst.tags_stored = std::max(burst.tags_stored, stored);
}

void BurstWriter::bind_leaves(StoredBurst& burst) {
  const std::size_t size = leaf_bytes(plan_.shape);
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    const Tree::Verdict verdict = metadata_.bind_leaf(
        segment.unit, {&leaves_[i * size], size}, segment.ciphertext_ready, burst.data.issued());
    burst.done = std::max(burst.done, verdict.ready);
    if (verdict.passed) continue;
    datapath_.raise_alarm(verdict.ready, plan_.address_of(segment.unit),
                          "a tree node failed its check during a write", rules_.on_alarm);
    if (datapath_.withholds_bad_data(rules_.on_alarm)) {
      burst.passed = false;
      region_.lost_units.insert(segment.unit);
    }
  }
}

}  // namespace sealsim::protection

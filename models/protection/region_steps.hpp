// The small steps of every transfer, inline for speed.
#pragma once

#include <algorithm>

#include "region.hpp"

namespace sealsim::protection {

// The buffers are not cleared, which would cost more than the AES.
inline Region::Work::Work(const RegionPlan& plan, std::uint64_t unit_index, Engines& engines)
    : index(unit_index) {
  const SchemeShape& shape = plan.shape;
  counters[0] = 0;
  stored = {stored_bytes.data(), shape.stored_bytes + plan.inline_tag_bytes};
  tag = {&stored_bytes[shape.stored_bytes], shape.tag_bytes};
  unit.engines = &engines;
  unit.address = plan.address_of(index);
  unit.counters = {counters.data(), std::max<std::size_t>(1, shape.counters_per_unit)};
  unit.plaintext = {plaintext_bytes.data(), shape.unit_bytes};
  unit.ciphertext = stored.first(shape.stored_bytes);
}

inline Region::Slice Region::slice_of(const Request& request, std::uint64_t index) const {
  const Address unit = plan_.address_of(index);
  const Address base = std::max(unit, request.address);
  const std::size_t size = std::min(unit + shape_.unit_bytes, request.range().end()) - base;
  return {base - unit, request.data.subspan(base - request.address, size), words_of(size, base)};
}

inline Cycle Region::own_time(const Port::Transfer& data, const Work& work, Cycle words) const {
  const Cycle moved = words_of(work.stored.size(), plan_.stored_at(work.index));
  return (words >= moved ? data.last_word : data.word(words - 1, moved)) - data.issued;
}

inline ByteSpan Region::tag_in(const Item& item, std::uint64_t index) const {
  return item.bytes.subspan(plan_.zones[tag_zone].slot_of(index) * plan_.tag_stride,
                            shape_.tag_bytes);
}

inline void Region::read_counters(Work& work, ByteView block) const {
  codec_.freshness->read(block, plan_.zones[counter_zone].slot_of(work.index),
                         {work.counters.data(), shape_.counters_per_unit});
}

inline Cycle Region::time_counters(Cycle arrived) {
  if (plan_.zones[counter_zone].place != Place::on_chip) return arrived;
  return datapath_.engines.counters.issue(arrived, shape_.counters_per_unit).last;
}

inline void Region::encipher(const Codec& codec, Work& work) {
  Unit& unit = work.unit;
  unit.opening = false;
  if (codec.cipher) {
    codec.cipher->encrypt(unit);
  } else {
    std::ranges::copy(unit.plaintext, unit.ciphertext.begin());
    unit.ciphertext_ready = unit.plaintext_ready;
  }
}

inline bool Region::decipher(const Codec& codec, Work& work) {
  Unit& unit = work.unit;
  unit.opening = true;
  if (codec.cipher) return codec.cipher->decrypt(unit);
  std::ranges::copy(unit.ciphertext, unit.plaintext.begin());
  unit.plaintext_ready = unit.ciphertext_ready;
  return true;
}

inline void Region::prepare(std::uint64_t index) {
  if (plan_.zones[tag_zone].units_per_item == 1) {
    ensure_sealed(index);
  } else {
    seal_line_of_tags(index);
  }
}

}  // namespace sealsim::protection

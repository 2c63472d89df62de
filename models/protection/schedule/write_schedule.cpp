#include "protection/schedule/write_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sealsim/copy_burst.hpp"

namespace sealsim::protection {

Response WriteSchedule::write(const Request& request) {
  Response response{.last_word = request.at};
  PendingWrite write{request, response, {plan_, response.waits, request.at}, request.at};
  for (Address next = align_down(request.address, rules_.write_grain);
       next < request.range().end() && response.ok(); next += rules_.write_grain) {
    if (!writer_.empty() && !writer_.can_join(next)) store_burst(write);
    if (response.ok()) write_segment(write, {next, rules_.write_grain});
  }
  store_burst(write);
  if (datapath_.port.failed()) [[unlikely]] {
    lose_refused(write);
  }
  if (!response.ok()) {
    if (response.status == Status::rejected && datapath_.is_timed()) lose_unwritten(write);
    response.first_word = response.last_word;
    return response;
  }

  if (datapath_.port.posts_writes()) {
    const Cycle handed_over = request.at + request.words(request.word_bytes);
    response.last_word = std::max(handed_over, datapath_.port.posted_by());
    response.waits = at_most(response.waits, response.last_word - handed_over);
  }
  const Waits& waits = response.waits;
  response.first_word =
      std::max(request.at + 1, response.last_word + 1 - request.words(request.word_bytes));
  datapath_.write_latency.add(response.last_word - request.at);
  datapath_.write_added.add(waits.cipher + waits.counter + waits.tag + waits.tree);
  datapath_.seal_latency.add(write.sealed - request.at);
  return response;
}

[[gnu::noinline, gnu::flatten]] void WriteSchedule::write_segment(PendingWrite& write,
                                                                  AddressRange range) {
  const Request& request = write.request;
  const AddressRange part = request.range().within(range);
  const Cycle words = words_in(part, request.word_bytes);
  const Cycle taken =
      request.at + words_in({request.address, part.end() - request.address}, request.word_bytes);
  UnitBuffer segment(plan_, range, datapath_.engines);
  Unit& unit = segment.unit;
  Arrival arrival{taken - words + 1, taken, static_cast<std::size_t>(words), request.word_bytes};
  Cycle start = rules_.overlaps ? request.at : taken;
  write.attribution.begin_segment(writer_.empty(), PortState(datapath_.port));

  if (part.size < range.size) {
    ++datapath_.partial_writes;
    const Checks checks = reader_.fetch_and_open(segment, request.at);
    write.attribution.add_merge(reader_.data_issued(), unit, checks);
    start = std::max({start, unit.plaintext_ready.last, checks.done()});
    if (!reader_.admit(segment, checks, Purpose::partial_write, part)) {
      return fail(write, Status::rejected, start);
    }
    arrival = Arrival::at(std::max(start, taken));
  } else if (datapath_.is_timed() && range.size == plan_.shape.unit_bytes) {
    region_.materialise_for_overwrite(segment.index);
  } else {
    region_.materialise_unit(segment.index);
  }
  copy_burst(segment.plaintext_of(part).data(), &request.data[part.base - request.address],
             part.size);
  unit.plaintext_ready = arrival;
  unit.counters_ready = start;

  Renewal renewal;
  if (plan_.has_counters()) {
    renew_counters(write, segment, start, renewal);
    if (renewal.status != Status::ok) return fail(write, renewal.status, renewal.trusted + 1);
    write.attribution.add_counters(start, unit.counters_ready);
  }
  if (part.base == request.address || unit.offset == 0) {
    ++datapath_.units_written;
    if (datapath_.mode != AccessMode::loading) note_pad(datapath_, region_, segment);
  }
  if (!region_.lost_units.empty()) {
    region_.lost_units.erase(segment.index);
    region_.refused_units.erase(segment.index);
  }

  const SealTimes times = writer_.add(region_.codec, segment, renewal.trusted);
  write.attribution.add_seal(times);
  write.sealed = std::max(write.sealed, times.complete);
  if (write.unstored.size == 0) write.unstored.base = part.base;
  write.unstored.size += part.size;
  write.sealed_end = part.end();

  if (renewal.regrouped) {
    store_burst(write);
    Cycle& last_word = write.response.last_word;
    last_word = reencryption_.reseal_neighbours(segment.index, renewal.before, renewal.after,
                                                last_word + 1) -
                1;
    write.attribution.add_reencryption(last_word);
  }
}

void WriteSchedule::renew_counters(PendingWrite& write, UnitBuffer& segment, Cycle at,
                                   Renewal& renewal) {
  const SchemeShape& shape = plan_.shape;
  const bool shares_block = shape.units_per_block > 1;
  MetadataItem counters;
  metadata_.fetch(counters, counter_zone, segment.index, at,
                  !shares_block && !shape.counters_count_up);
  const Tree::Verdict verdict = metadata_.confirm_for_change(counters);
  renewal.trusted = verdict.ready;
  if (!verdict.passed) {
    datapath_.raise_alarm(verdict.ready, segment.unit.address,
                          "a unit's counters do not match the tree", rules_.on_alarm);
  }
  if (counters.unconfirmed || datapath_.port.failed()) {
    renewal.status = Status::rejected;
    return;
  }
  // Loading leaves the counters as they are, or a program's size would change when they overflow.
  if (datapath_.mode == AccessMode::loading) return read_counters(region_, segment, counters.bytes);

  const OverflowAction action = plan_.scheme->freshness->overflow_action();
  if (shares_block) std::ranges::copy(counters.bytes, renewal.before.begin());
  const Freshness::Step step = region_.codec.advance_counters(
      datapath_.engines, counters.bytes, plan_.zones[counter_zone].slot_of(segment.index),
      action == OverflowAction::wrap);
  if (step.overflowed) ++datapath_.overflows;
  if (step.overflowed && action == OverflowAction::rekey) {
    return rekey_and_renew(write, segment, renewal);
  }
  if (step.overflowed && action == OverflowAction::halt) return halt_for_overflow(segment, renewal);

  if ((step.overflowed || shape.counters_repeat) && shape.needs_unique_counters && !region_.pads) {
    datapath_.untracked_pads = true;
  }
  renewal.regrouped = step.regrouped;
  if (datapath_.is_timed()) region_.unstored.append(segment.range().base, segment.unit.plaintext);
  if (step.regrouped) region_.is_reencrypting = true;
  if (step.regrouped) std::ranges::copy(counters.bytes, renewal.after.begin());
  read_counters(region_, segment, counters.bytes);
  segment.unit.counters_ready = time_counters(datapath_, plan_, counters.arrived);
  metadata_.store(counters, counters.arrived);
}

[[gnu::cold, gnu::noinline]] void WriteSchedule::rekey_and_renew(PendingWrite& write,
                                                                 UnitBuffer& segment,
                                                                 Renewal& renewal) {
  store_burst(write);
  renewal.trusted = reencryption_.rekey(renewal.trusted);
  if (datapath_.run_is_over(renewal.trusted)) {
    renewal.status = Status::bus_error;
    return;
  }
  write.attribution.begin_segment(true, PortState(datapath_.port), &Waits::counter);
  renew_counters(write, segment, renewal.trusted, renewal);
}

[[gnu::cold, gnu::noinline]] void WriteSchedule::halt_for_overflow(const UnitBuffer& segment,
                                                                   Renewal& renewal) {
  datapath_.stop(renewal.trusted,
                 fmt::format("the {}-bit counter of the unit at {:#x} has run out; widen it, or "
                             "set on_overflow to wrap or re-key",
                             plan_.shape.counter_bits, segment.unit.address));
  renewal.status = Status::bus_error;
}

[[gnu::noinline, gnu::flatten]] void WriteSchedule::store_burst(PendingWrite& write) {
  if (writer_.empty()) return;
  const Cycle words = words_in(write.unstored, write.request.word_bytes);
  write.unstored = {};
  const PortState port_before(datapath_.port);
  const StoredBurst burst = writer_.store();
  Response& response = write.response;
  // Words are acknowledged in order, even if an earlier burst waited longer for its tree.
  response.last_word = std::max(burst.done, response.last_word + words);
  write.attribution.end_burst(port_before, burst, words, response.last_word);
  if (!burst.passed) response.status = Status::rejected;
  if (datapath_.is_timed()) datapath_.cache.relieve(write.request.at);
}

// The requester may have dropped the bytes of a failed write. The units that it did not reach hold
// stale data with valid tags, so they are marked to fail their next check.
[[gnu::cold]] void WriteSchedule::lose_unwritten(const PendingWrite& write) {
  const Address end = write.request.range().end();
  for (Address next = std::max(write.sealed_end, write.request.address); next < end;
       next = align_up(next + 1, plan_.shape.unit_bytes)) {
    region_.lost_units.insert(plan_.unit_at(next));
  }
}

// Counters, tags and data are stored apart, and memory may have taken only some of them. What is
// left would fail its check, or decrypt wrongly, although nobody has tampered with it.
[[gnu::cold]] void WriteSchedule::lose_refused(const PendingWrite& write) {
  const bool is_stored_in_one_piece =
      !plan_.has_counters() && !plan_.zones[tag_zone].exists() && !plan_.has_tree();
  if (is_stored_in_one_piece || datapath_.run_is_over(datapath_.port.idle_at() - 1)) return;
  for (Address next = write.request.address; next < write.sealed_end;
       next = align_up(next + 1, plan_.shape.unit_bytes)) {
    region_.lost_units.insert(plan_.unit_at(next));
    region_.refused_units.insert(plan_.unit_at(next));
  }
}

// The segments before the one that failed have new counters, so they are stored all the same.
[[gnu::cold, gnu::noinline]] void WriteSchedule::fail(PendingWrite& write, Status status,
                                                      Cycle at) {
  store_burst(write);
  write.response.status = datapath_.port.failed() ? Status::bus_error : status;
  write.response.last_word = std::max(write.response.last_word + 1, at);
}

}  // namespace sealsim::protection

// A write takes its words one a cycle, and ends when its data and tags are in memory. The engines
// work on later units while earlier ones are being stored.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "region_steps.hpp"

namespace sealsim::protection {

bool Region::admit(const Work& work, const Opened& opened, Purpose purpose,
                   AddressRange requested) {
  const bool admitted = opened.failure == nullptr || !withholds_bad_data();
  if (!datapath_.observers.empty()) {
    announce(work, opened,
             {.purpose = purpose,
              .plaintext = {},
              .requested = requested,
              .released = admitted ? opened.done() : never});
  }
  if (opened.failure != nullptr) alarm(opened.failed_at, work, opened.failure);
  return admitted;
}

Region::Renewal Region::renew_counters(Work& work, Cycle at, CounterBlock& before,
                                       CounterBlock& after) {
  const bool shared = shape_.units_per_block > 1;
  Item counters;
  metadata_.fetch(counters, counter_zone, work.index, at, !shared && !shape_.counters_count_up);
  const Tree::Verdict verdict = metadata_.confirm(counters, !withholds_bad_data());
  if (!verdict.passed) {
    alarm(verdict.ready, work, "a unit's counters do not match the tree");
    if (withholds_bad_data()) return {Status::rejected, verdict.ready};
  }

  const OverflowAction action = scheme_.freshness->overflow_action();
  if (shared) std::ranges::copy(counters.bytes, before.begin());
  const Freshness::Step step =
      codec_.freshness->advance(counters.bytes, plan_.zones[counter_zone].slot_of(work.index),
                                action == OverflowAction::wrap);
  if (step.overflowed) {
    ++datapath_.overflows;
    if (action == OverflowAction::rekey) {
      const Cycle rekeyed = rekey(verdict.ready);
      if (datapath_.run_is_over(rekeyed)) return {Status::bus_error, rekeyed};
      return renew_counters(work, rekeyed, before, after);
    }
    if (action == OverflowAction::halt) {
      datapath_.stop(
          verdict.ready,
          fmt::format("the {}-bit counter of the unit at {:#x} has run out; widen it, or "
                      "set on_overflow to wrap or re-key",
                      shape_.counter_bits, work.unit.address));
      return {Status::bus_error, verdict.ready};
    }
  }
  if ((step.overflowed || shape_.counters_repeat) && shape_.uses_pad && !pads_)
    datapath_.untracked_pads = true;
  if (step.regrouped) std::ranges::copy(counters.bytes, after.begin());
  read_counters(work, counters.bytes);
  work.unit.counters_ready = time_counters(counters.arrived);
  metadata_.store(counters, counters.arrived);
  return {Status::ok, verdict.ready, step.regrouped};
}

Region::Sealed Region::seal(const Codec& codec, Work& work, Cycle not_before) {
  Unit& unit = work.unit;
  Sealed sealed;
  encipher(codec, work);
  sealed.computed = unit.ciphertext_ready.last;
  sealed.enciphered = sealed.computed + scheme_.write_cycles;
  if (codec.authenticator) {
    if (!scheme_.overlap) {
      unit.plaintext_ready = Arrival::at(sealed.computed);
      unit.counters_ready = sealed.computed;
    }
    sealed.computed = std::max(sealed.computed, codec.authenticator->sign(unit, work.tag).last);
  }

  Cycle ready = std::max(not_before, sealed.enciphered);
  if (plan_.inline_tag_bytes != 0 || !scheme_.overlap) ready = std::max(ready, sealed.computed);
  sealed.data = datapath_.port.transfer(Command::write, AccessKind::data,
                                        plan_.stored_at(work.index), work.stored, ready);
  sealed.tag_stored = std::max(sealed.data.last_word, sealed.computed);
  if (plan_.zones[tag_zone].exists()) {
    Item tags;
    metadata_.fetch(tags, tag_zone, work.index, sealed.data.issued, true);
    metadata_.confirm(tags, true);
    std::ranges::copy(work.tag, tag_in(tags, work.index).begin());
    sealed.tag_stored =
        std::max(sealed.tag_stored, metadata_.store(tags, std::max(sealed.computed, tags.arrived)));
  }
  sealed.done = sealed.tag_stored;
  if (plan_.tree_covers_data) {
    Leaf leaf;
    const Tree::Verdict verdict = metadata_.bind_leaf(
        work.index, make_leaf(work, leaf), unit.ciphertext_ready.last, sealed.data.issued);
    sealed.done = std::max(sealed.done, verdict.ready);
    sealed.passed = verdict.passed;
    if (!verdict.passed) alarm(verdict.ready, work, "a tree node failed its check during a write");
  }
  return sealed;
}

void Region::note_pad(const Work& work) {
  if (pads_ && pads_->repeats(work.index, work.unit.counters)) ++datapath_.tracked_pad_reuses;
}

// Units go one at a time. One that fails its check is left as it is, and so keeps failing.
[[gnu::noinline]] Cycle Region::reencrypt_block(std::uint64_t first, ByteView before,
                                                ByteView after, const Codec& codec, Cycle at,
                                                std::optional<std::uint64_t> except) {
  const std::uint64_t end = std::min(plan_.units, first + shape_.units_per_block);
  for (std::uint64_t index = first; index < end; ++index) {
    if (index == except) continue;
    prepare(index);
    Work work(plan_, index, datapath_.engines);
    read_counters(work, before);
    const Opened opened = open(work, at, at, AccessKind::data);
    at = std::max(opened.done(), work.unit.plaintext_ready.last);
    if (!admit(work, opened, Purpose::reencryption, {})) continue;

    ++datapath_.reencryptions;
    read_counters(work, after);
    note_pad(work);
    work.unit.plaintext_ready = Arrival::at(at);
    work.unit.counters_ready = time_counters(at);
    at = seal(codec, work, at).done + 1;
    datapath_.cache.relieve(at);
  }
  return at;
}

// Every unit of the region goes, used or not, since the chip does not know which are.
[[gnu::noinline]] Cycle Region::rekey(Cycle at) {
  ++datapath_.rekeys;
  ++epoch_;
  Codec next = make_codec();
  const CounterBlock zeros{};
  for (std::uint64_t first = 0; first < plan_.units; first += shape_.units_per_block) {
    if (datapath_.run_is_over(at)) break;
    Item counters;
    metadata_.fetch(counters, counter_zone, first, at);
    const Tree::Verdict verdict = metadata_.confirm(counters, true);
    if (!verdict.passed) {
      datapath_.raise_alarm(verdict.ready, plan_.address_of(first),
                            "a unit's counters do not match the tree", on_alarm_);
    }
    CounterBlock before{};
    std::ranges::copy(counters.bytes, before.begin());
    std::ranges::fill(counters.bytes, 0);
    at = metadata_.store(counters, verdict.ready);
    at = reencrypt_block(first, before, zeros, next, at, std::nullopt);
  }
  codec_ = std::move(next);
  return at;
}

Cycle Region::write_unit(const Request& request, std::uint64_t index, Response& response) {
  const Cycle previous_end = response.last_word;
  const auto fail = [&](Status status, Cycle at) {
    response.status = status;
    return response.last_word = std::max(previous_end + 1, at);
  };
  const Slice slice = slice_of(request, index);
  Work work(plan_, index, datapath_.engines);
  Unit& unit = work.unit;
  const Address base = unit.address + slice.offset;
  const Cycle taken =
      request.at + words_of(base + slice.data.size() - request.address, request.address);
  Arrival arrival{taken - slice.words + 1, taken, static_cast<std::size_t>(slice.words),
                  request.word_bytes};
  const bool is_first = base == request.address;

  // Delays count at the memory's request, against one unbroken burst, until that is made.
  Blame blame{response.waits, is_first ? request.at : previous_end + 1};
  blame.until(datapath_.port.free_at(), cause_of(datapath_.port.last_kind(), cipher_cause_));
  Cycle start = scheme_.overlap ? request.at : arrival.last;
  if (slice.data.size() < shape_.unit_bytes) {
    ++datapath_.partial_writes;
    const Opened opened = fetch_and_open(work, request.at, AccessKind::data);
    blame.until(opened.data.issued, &Waits::counter);
    blame.until(unit.plaintext_ready.last, cipher_cause_);
    blame.until(opened.checked.last, &Waits::tag);
    blame.until(opened.verified, &Waits::tree);
    start = std::max({start, unit.plaintext_ready.last, opened.done()});
    if (!admit(work, opened, Purpose::partial_write, {base, slice.data.size()})) {
      return fail(Status::rejected, start);
    }
    arrival = Arrival::at(std::max(start, arrival.last));
  } else {
    prepare(index);
  }
  std::memcpy(&unit.plaintext[slice.offset], slice.data.data(), slice.data.size());
  unit.plaintext_ready = arrival;
  unit.counters_ready = start;

  CounterBlock before;
  CounterBlock after;
  Renewal renewal;
  if (has_counters_) {
    renewal = renew_counters(work, start, before, after);
    if (renewal.status != Status::ok) return fail(renewal.status, renewal.trusted + 1);
    blame.until(start, cipher_cause_);
    blame.until(unit.counters_ready, &Waits::counter);
  }
  ++datapath_.units_written;
  note_pad(work);
  const Sealed sealed = seal(codec_, work, renewal.trusted);

  const Cause size_cause = plan_.stride > shape_.unit_bytes ? &Waits::tag : cipher_cause_;
  blame.until(sealed.enciphered, cipher_cause_);
  if (plan_.inline_tag_bytes != 0) blame.until(sealed.computed, &Waits::tag);
  blame.until(sealed.data.issued, plan_.has_tree() ? &Waits::tree : size_cause);
  // A later unit pays the memory's first-word time again, which one burst would not.
  blame.mark += own_time(sealed.data, work, slice.words);
  if (!is_first) blame.mark -= sealed.data.first_word - sealed.data.issued;
  blame.until(sealed.data.last_word, size_cause);
  blame.until(sealed.tag_stored, &Waits::tag);
  blame.until(sealed.done, &Waits::tree);
  // Words are acknowledged in order, even if an earlier unit waited longer for its tree.
  response.last_word = std::max(sealed.done, previous_end + slice.words);
  if (renewal.regrouped) {
    ++datapath_.minor_overflows;
    const std::uint64_t first = index - plan_.zones[counter_zone].slot_of(index);
    response.last_word =
        reencrypt_block(first, before, after, codec_, response.last_word + 1, index) - 1;
    blame.until(response.last_word, &Waits::counter);
  }
  if (!sealed.passed && withholds_bad_data()) response.status = Status::rejected;
  return sealed.computed;
}

[[gnu::flatten]] Response Region::write(const Request& request) {
  const std::uint64_t last = index_of(request.range().end() - 1);
  Response response{.last_word = request.at};
  Cycle computed = request.at;
  for (std::uint64_t index = index_of(request.address); index <= last; ++index) {
    computed = std::max(computed, write_unit(request, index, response));
    if (!response.ok()) {
      response.first_word = response.last_word;
      return response;
    }
    datapath_.cache.relieve(request.at);
  }
  const Waits& waits = response.waits;
  response.first_word = std::max(
      request.at + 1, response.last_word + 1 - words_of(request.data.size(), request.address));
  datapath_.write_latency.add(response.last_word - request.at);
  datapath_.write_added.add(waits.cipher + waits.counter + waits.tag + waits.tree);
  datapath_.seal_latency.add(computed - request.at);
  return response;
}

}  // namespace sealsim::protection

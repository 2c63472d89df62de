// A read opens its units, the wanted one first, and releases their words as the scheme allows.
#include <algorithm>
#include <cstring>
#include <utility>

#include "region_steps.hpp"

namespace sealsim::protection {

// An inline tag has to come last, so that burst cannot wrap.
std::size_t Region::burst_start(std::size_t wanted) const {
  if (!streams_ || plan_.inline_tag_bytes != 0) return 0;
  const std::size_t piece = release_ == Release::word_by_word ? shape_.check_bytes : 1;
  return align_down(wanted, std::max<std::size_t>(datapath_.port.word_bytes(), piece));
}

Cycle Region::release_of(const Work& work, const Opened& opened, Address address) const {
  const Unit& unit = work.unit;
  if (checks_ && release_ == Release::after_check) {
    return std::max(unit.plaintext_ready.last, opened.done());
  }
  const std::size_t bytes = ((address - unit.burst_start) & (shape_.unit_bytes - 1)) + 1;
  return release_ == Release::word_by_word ? std::max(opened.checked.of(bytes), opened.verified)
                                           : unit.plaintext_ready.of(bytes);
}

Cycle Region::enter_window(const Opened& opened) {
  if (!checks_ || release_ != Release::before_check) return 0;
  const Cycle room = std::exchange(unchecked_[oldest_unchecked_], opened.done());
  if (++oldest_unchecked_ == unchecked_.size()) oldest_unchecked_ = 0;
  return room;
}

Region::Delivery Region::deliver(const Request& request, const Work& work, const Opened& opened,
                                 bool is_first, std::optional<Burst>& burst) {
  const Cycle not_before = std::max(request.at + 1, enter_window(opened));
  const auto release = [&](Address byte) {
    return std::max(not_before, release_of(work, opened, byte));
  };
  const Slice slice = slice_of(request, work.index);
  const AddressRange range{work.unit.address + slice.offset, slice.data.size()};
  if (!burst) {
    const Address first_byte = work.unit.address + work.unit.burst_start;
    const Cycle soonest = release(first_byte);
    if (range == request.range() && soonest == release(first_byte - 1)) {
      return {soonest, soonest + slice.words - 1};
    }
    burst.emplace(request);
  }

  burst->add(range, release);
  const Address start = is_first ? request.wanted_word() : range.base;
  Delivery delivery{burst->departure(start), burst->departure(range.end() - 1)};
  if (start != range.base) {
    delivery.put_off = words_of(start - range.base, range.base);
    delivery.last = range == request.range()
                        ? burst->departure(start - 1)
                        : std::max(delivery.last + delivery.put_off, release(start - 1));
  }
  return delivery;
}

void Region::blame_parts(Blame& blame, const Work& work, const Opened& opened,
                         const Slice& slice) const {
  const Unit& unit = work.unit;
  const Cycle other_words = slice.words - 1;
  const std::size_t last_to_come = streams_ && slice.offset >= unit.burst_start
                                       ? slice.offset + slice.data.size() - unit.burst_start
                                       : shape_.unit_bytes;
  if (!scheme_.overlap) blame.until(opened.fetched + other_words, cipher_cause_);
  if (shape_.uses_pad) blame.until(unit.counters_ready + other_words, &Waits::counter);
  blame.until(unit.plaintext_ready.first + other_words, cipher_cause_);
  blame.until(unit.plaintext_ready.of(last_to_come), cipher_cause_);
  if (streams_) {
    // Any word that waits for its block of the pad holds up those behind it.
    const std::size_t word_bytes = datapath_.port.word_bytes();
    Cycle behind = 1;
    for (std::size_t less = word_bytes; less < last_to_come && behind < other_words;
         less += word_bytes) {
      blame.until(unit.plaintext_ready.of(last_to_come - less) + behind++, cipher_cause_);
    }
  }
  if (shape_.tag_bytes != 0 || shape_.cipher_checks) {
    blame.until(opened.checked.last + other_words, &Waits::tag);
  }
  blame.until(never, plan_.has_tree() ? &Waits::tree : (checks_ ? &Waits::tag : cipher_cause_));
}

[[gnu::flatten]] Response Region::read(const Request& request) {
  const std::uint64_t first = index_of(request.address);
  const std::uint64_t last = index_of(request.range().end() - 1);
  const Address wanted = request.wanted_word();
  Response response;
  std::optional<Burst> burst;
  Delivery delivery;
  Cycle bare_first_word = 0;
  std::uint64_t index = index_of(wanted);
  for (std::uint64_t count = 0; count <= last - first;
       ++count, index = index == last ? first : index + 1) {
    const bool is_first = count == 0;
    const Slice slice = slice_of(request, index);
    Work work(plan_, index, datapath_.engines);
    work.unit.burst_start = burst_start(is_first ? wanted - work.unit.address : slice.offset);
    const Cycle port_free = datapath_.port.free_at();
    const Cause port_cause = cause_of(datapath_.port.last_kind(), cipher_cause_);

    ++datapath_.units_read;
    const Opened opened = fetch_and_open(work, request.at, request.kind);
    const Cycle previous_end = delivery.last - delivery.put_off;
    delivery = deliver(request, work, opened, is_first, burst);

    // Delays count at the last word, against one unbroken burst from the same memory.
    const Cycle own = own_time(opened.data, work, slice.words);
    const Cycle own_first = opened.data.first_word - opened.data.issued;
    if (is_first) bare_first_word = request.at + own_first;
    Blame blame{response.waits, (is_first ? request.at : previous_end + 1 - own_first) + own,
                delivery.last};
    blame.until(port_free + own, port_cause);
    blame.until(opened.data.issued + own, &Waits::counter);
    blame_parts(blame, work, opened, slice);

    const bool failed = opened.failure != nullptr;
    // A guest that goes on after its handler must not find a later, bad word in its cache.
    const bool spoils_burst = release_ == Release::word_by_word && on_alarm_ == AlarmAction::trap;
    const bool withheld =
        failed && withholds_bad_data() && (spoils_burst || opened.failed_at <= delivery.first);
    if (!datapath_.observers.empty()) {
      const auto departure = [&](Address byte) {
        return burst ? burst->departure(byte) : delivery.first + request.word_of(byte);
      };
      Opening opening{.kind = request.kind,
                      .plaintext = {},
                      .requested = {work.unit.address + slice.offset, slice.data.size()}};
      if (!withheld) {
        opening.released = delivery.first;
        opening.release_of = departure;
      }
      announce(work, opened, std::move(opening));
    }
    if (failed) alarm(opened.failed_at, work, opened.failure);
    if (withheld) {
      std::ranges::fill(request.data, 0);
      response.status = Status::rejected;
      response.first_word = response.last_word = std::max(delivery.first, opened.failed_at);
      return response;
    }
    std::memcpy(slice.data.data(), &work.unit.plaintext[slice.offset], slice.data.size());
    datapath_.cache.relieve(request.at);
  }

  response.first_word = delivery.first;
  response.last_word = delivery.last;
  if (burst) std::move(*burst).finish(response);
  datapath_.read_latency.add(response.first_word - request.at);
  datapath_.read_added.add(response.first_word - bare_first_word);
  return response;
}

}  // namespace sealsim::protection

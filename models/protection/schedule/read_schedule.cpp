#include "protection/schedule/read_schedule.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sealsim::protection {

ReadSchedule::ReadSchedule(Datapath& datapath, const RegionPlan& plan, const ScheduleRules& rules,
                           BurstReader& reader, std::uint64_t pads_ahead_bytes)
    : datapath_(datapath),
      plan_(plan),
      rules_(rules),
      reader_(reader),
      takes_fast_path_(rules.serves_whole_units && pads_ahead_bytes == 0),
      pads_ahead_(plan.scheme->cipher.chosen() ? pads_ahead_bytes : 0),
      unchecked_(plan.scheme->window, 0) {}

[[gnu::flatten]] Response ReadSchedule::read_bursts(const Request& request) {
  Response response;
  PendingRead read(request, response);
  ReadAttribution attribution(plan_, rules_, request, response.waits);
  const Address base = align_down(request.address, rules_.read_grain);
  const AddressRange fetched{base, align_up(request.range().end(), rules_.read_grain) - base};
  pads_ahead_.begin_read(fetched.base);

  // The burst with the wanted word comes first, and the others follow it around.
  Address next = read.wanted;
  for (std::uint64_t done = 0; done < fetched.size;) {
    const AddressRange range = fetched.within(burst_around(next, plan_, rules_));
    if (!read_burst(read, range, attribution)) return response;
    done += range.size;
    next = range.end() == fetched.end() ? fetched.base : range.end();
  }
  pads_ahead_.end_read(fetched.end(), request.at);

  if (read.departures) std::move(*read.departures).finish(response);
  attribution.finish(response.last_word);
  datapath_.units_read += plan_.unit_at(fetched.end() - 1) + 1 - plan_.unit_at(fetched.base);
  datapath_.read_latency.add(response.first_word - request.at);
  datapath_.read_added.add(response.first_word - attribution.bare_first_word());
  return response;
}

Address ReadSchedule::burst_start(AddressRange range, Address wanted) const {
  if (!range.contains(wanted)) return range.base;
  std::size_t step = plan_.shape.unit_bytes;
  // An inline tag has to follow its whole unit.
  if (rules_.streams && plan_.inline_tag_bytes == 0) {
    std::size_t needed_together = rules_.decrypts_by_word ? 1 : plan_.shape.independent_bytes;
    if (rules_.checks && rules_.release == Release::word_by_word) {
      needed_together = plan_.shape.check_bytes;
    }
    step = std::min(step, std::max<std::size_t>(needed_together, datapath_.port.word_bytes()));
  }
  return std::max(range.base, align_down(wanted, step));
}

bool ReadSchedule::read_burst(PendingRead& read, AddressRange range, ReadAttribution& attribution) {
  const Address start = burst_start(range, read.wanted);
  const PortState port_before(datapath_.port);
  reader_.fetch(range, start, read.request.at, read.request.kind);
  attribution.begin_burst(port_before, reader_, range);

  // Segments are opened in the order in which they come. Where the burst starts within a unit of
  // independent blocks and goes on to others, that unit's first blocks are a segment of their own.
  const std::size_t unit_bytes = plan_.shape.unit_bytes;
  const bool is_one_unit = block_around(start, unit_bytes).contains(range);
  const Address first = is_one_unit ? range.base : align_down(start, rules_.read_grain);
  for (const AddressRange run :
       {AddressRange{first, range.end() - first}, AddressRange{range.base, first - range.base}}) {
    for (Address next = run.base; next < run.end();) {
      const AddressRange segment = run.within(block_around(next, unit_bytes));
      if (!read_segment(read, segment, start, attribution)) return false;
      next = segment.end();
    }
  }
  attribution.end_burst();
  return true;
}

bool ReadSchedule::read_segment(PendingRead& read, AddressRange range, Address start,
                                ReadAttribution& attribution) {
  const Request& request = read.request;
  UnitBuffer segment(plan_, range, datapath_.engines);
  if (range.contains(start)) segment.unit.burst_start = start - range.base;
  const Cycle address_known = pads_ahead_.known_since(range.end(), request.at);
  const Checks checks = reader_.open(segment, address_known);
  if (address_known < request.at && reader_.made_pad_or_tweak())
    datapath_.bytes_with_pads_ahead += range.size;

  const AddressRange part = request.range().within(range);
  const SegmentDelivery delivery = deliver(read, segment, checks, part);
  attribution.add_segment(segment, checks, delivery);

  if (needs_report(checks) && !report(read, segment, checks, delivery)) {
    attribution.end_burst();
    return false;
  }
  std::memcpy(&request.data[part.base - request.address], segment.plaintext_of(part).data(),
              part.size);
  if (datapath_.is_timed()) datapath_.cache.relieve(request.at);
  return true;
}

[[gnu::noinline]] bool ReadSchedule::report(PendingRead& read, const UnitBuffer& segment,
                                            const Checks& checks, SegmentDelivery delivery) {
  const Request& request = read.request;
  const bool refused = datapath_.port.failed();
  const bool withheld = refused || (checks.failed() && is_withheld(request, checks, delivery));
  if (datapath_.is_asked_for_openings() && !refused)
    announce(read, segment, checks, delivery, withheld);
  if (checks.failed() && (!request.is_prefetch || plan_.scheme->prefetch_alarms)) {
    datapath_.raise_alarm(checks.failed_at, segment.unit.address, checks.failure, rules_.on_alarm);
  }
  if (!withheld) return true;
  if (request.is_prefetch && !refused) ++datapath_.failed_prefetches;
  std::ranges::fill(request.data, 0);
  read.response.status = refused ? Status::bus_error : Status::rejected;
  read.response.first_word = read.response.last_word = std::max(delivery.first, checks.failed_at);
  return false;
}

SegmentDelivery ReadSchedule::deliver(PendingRead& read, const UnitBuffer& segment,
                                      const Checks& checks, AddressRange part) {
  const Arrival& plaintext = segment.unit.plaintext_ready;
  const Cycle soonest = read.request.at + 1;
  if (!rules_.checks) return deliver_as_decrypted(read, segment, part, soonest);
  // A prefetch that fails its check is dropped, so it waits for the check under any policy.
  if (rules_.release == Release::after_check || read.request.is_prefetch) {
    return deliver_whole(read, part, std::max({soonest, plaintext.last, checks.done()}));
  }
  if (rules_.release == Release::word_by_word) {
    return deliver_by_word(read, segment, part, checks.tag_checked,
                           std::max(soonest, checks.tree_checked));
  }
  return deliver_as_decrypted(read, segment, part, std::max(soonest, enter_window(checks)));
}

SegmentDelivery ReadSchedule::deliver_as_decrypted(PendingRead& read, const UnitBuffer& segment,
                                                   AddressRange part, Cycle not_before) const {
  const Arrival& plaintext = segment.unit.plaintext_ready;
  if (plan_.scheme->buffered || plaintext.first == plaintext.last) {
    return deliver_whole(read, part, std::max(not_before, plaintext.last));
  }
  return deliver_by_word(read, segment, part, plaintext, not_before);
}

SegmentDelivery ReadSchedule::deliver_whole(PendingRead& read, AddressRange part, Cycle release) {
  const Address first_byte = read.first_byte_of(part);
  const Cycle behind = read.words_behind(first_byte);
  SegmentDelivery delivery{part, behind, release, release + behind};
  if (part == read.request.range()) {
    read.response.first_word = delivery.first;
    read.response.last_word = delivery.ends_read;
    return delivery;
  }
  if (!read.departures) read.departures.emplace(read.request);
  read.departures->add(part, [&](Address /*byte*/) { return release; });
  delivery.first = read.departures->departure(first_byte);
  return delivery;
}

SegmentDelivery ReadSchedule::deliver_by_word(PendingRead& read, const UnitBuffer& segment,
                                              AddressRange part, const Arrival& releases,
                                              Cycle not_before) {
  const Address first_byte = read.first_byte_of(part);
  SegmentDelivery delivery{part, read.words_behind(first_byte)};
  if (!read.departures) read.departures.emplace(read.request);
  read.departures->add(part, [&](Address byte) {
    const std::size_t bytes = segment.bytes_up_to(byte);
    const Cycle release = std::max(not_before, releases.of(bytes));
    const Cycle behind = read.words_behind(byte);
    delivery.ends_read = std::max(delivery.ends_read, release + behind);
    delivery.cipher_ends_read =
        std::max(delivery.cipher_ends_read, segment.unit.plaintext_ready.of(bytes) + behind);
    return release;
  });
  delivery.first = read.departures->departure(first_byte);
  return delivery;
}

Cycle ReadSchedule::enter_window(const Checks& checks) {
  const Cycle room = std::exchange(unchecked_[oldest_unchecked_], checks.done());
  if (++oldest_unchecked_ == unchecked_.size()) oldest_unchecked_ = 0;
  return room;
}

bool ReadSchedule::is_withheld(const Request& request, const Checks& checks,
                               const SegmentDelivery& delivery) const {
  // A debugger sees what a tampered unit decrypts to.
  if (!datapath_.is_timed()) return false;
  if (request.is_prefetch) return true;
  // A guest that goes on after its handler must not find a later, bad word in its cache.
  const bool spoils_burst =
      rules_.release == Release::word_by_word && rules_.on_alarm == AlarmAction::trap;
  return datapath_.withholds_bad_data(rules_.on_alarm) &&
         (spoils_burst || checks.failed_at <= delivery.first);
}

void ReadSchedule::announce(PendingRead& read, const UnitBuffer& segment, const Checks& checks,
                            const SegmentDelivery& delivery, bool withheld) const {
  Opening opening{.kind = read.request.kind,
                  .plaintext = {},
                  .requested = delivery.part,
                  .is_prefetch = read.request.is_prefetch};
  if (!withheld) {
    opening.released = delivery.first;
    opening.release_of = [&](Address byte) {
      return read.departures ? read.departures->departure(byte)
                             : delivery.first + read.request.word_of(byte);
    };
  }
  reader_.announce(segment, checks, std::move(opening));
}

}  // namespace sealsim::protection

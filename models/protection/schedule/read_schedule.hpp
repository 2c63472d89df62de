// A protected read: which bursts it makes, the order in which their segments are opened, and when
// each word may leave for the requester.
#pragma once

#include <optional>
#include <vector>

#include "protection/schedule/burst_reader.hpp"
#include "protection/schedule/pads_ahead.hpp"
#include "protection/schedule/read_attribution.hpp"
#include "sealsim/burst.hpp"

namespace sealsim::protection {

class ReadSchedule {
 public:
  ReadSchedule(Datapath& datapath, const RegionPlan& plan, const ScheduleRules& rules,
               BurstReader& reader, std::uint64_t pads_ahead_bytes);

  /// `request` lies wholly inside the region.
  Response read(const Request& request) {
    const Address unit = align_down(request.address, plan_.shape.unit_bytes);
    const bool lies_in_one_unit = request.range().end() - unit <= plan_.shape.unit_bytes;
    return lies_in_one_unit && takes_fast_path_ ? read_whole_unit(request) : read_bursts(request);
  }
  void note_write() { pads_ahead_.forget(); }

 private:
  /// A read while it is being served.
  struct PendingRead {
    PendingRead(const Request& read, Response& answer)
        : request(read),
          response(answer),
          wanted(read.wanted_word()),
          words(read.words(read.word_bytes)) {}

    const Request& request;
    Response& response;
    Address wanted;
    Cycle words;
    /// Made when first needed, since many reads are of one segment that is released whole.
    std::optional<Burst> departures;

    /// The byte of `part` that leaves first.
    [[nodiscard]] Address first_byte_of(AddressRange part) const {
      return part.contains(wanted) ? wanted : part.base;
    }
    /// How many words leave after the one that holds `byte`.
    [[nodiscard]] Cycle words_behind(Address byte) const {
      return words - 1 - request.word_of(byte);
    }
  };

  Response read_bursts(const Request& request);
  /// The fast path: see whole_units.cpp.
  Response read_whole_unit(const Request& request);

  // These two return false once the read has failed.
  bool read_burst(PendingRead& read, AddressRange range, ReadAttribution& attribution);
  bool read_segment(PendingRead& read, AddressRange range, Address start,
                    ReadAttribution& attribution);
  [[nodiscard]] bool needs_report(const Checks& checks) const {
    return checks.failed() || datapath_.port.failed() || datapath_.is_asked_for_openings();
  }
  /// Tells observers of a segment and raises its alarm. Returns false if it fails the read.
  bool report(PendingRead& read, const UnitBuffer& segment, const Checks& checks,
              SegmentDelivery delivery);

  /// Where a burst over `range` starts, if the requester wants the byte at `wanted` first.
  [[nodiscard]] Address burst_start(AddressRange range, Address wanted) const;
  /// Times the words of `part`, the share of the read that lies in `segment`.
  SegmentDelivery deliver(PendingRead& read, const UnitBuffer& segment, const Checks& checks,
                          AddressRange part);
  SegmentDelivery deliver_as_decrypted(PendingRead& read, const UnitBuffer& segment,
                                       AddressRange part, Cycle not_before) const;
  static SegmentDelivery deliver_whole(PendingRead& read, AddressRange part, Cycle release);
  static SegmentDelivery deliver_by_word(PendingRead& read, const UnitBuffer& segment,
                                         AddressRange part, const Arrival& releases,
                                         Cycle not_before);
  /// Returns the first cycle in which fewer than `window` units are released and not yet checked,
  /// and adds this one to them.
  Cycle enter_window(const Checks& checks);
  /// Whether a segment that has failed its check is kept from the requester.
  [[nodiscard]] bool is_withheld(const Request& request, const Checks& checks,
                                 const SegmentDelivery& delivery) const;
  void announce(PendingRead& read, const UnitBuffer& segment, const Checks& checks,
                const SegmentDelivery& delivery, bool withheld) const;

  Datapath& datapath_;
  const RegionPlan& plan_;
  const ScheduleRules& rules_;
  BurstReader& reader_;
  bool takes_fast_path_;
  PadsAhead pads_ahead_;
  /// When the checks of the units last released early end, as a ring.
  std::vector<Cycle> unchecked_;
  std::size_t oldest_unchecked_ = 0;
};

}  // namespace sealsim::protection

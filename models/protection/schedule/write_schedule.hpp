// A protected write. It takes its words one a cycle, and ends when its data and tags are in memory.
// The engines work on later segments while earlier ones are being stored.
#pragma once

#include "protection/schedule/reencryption.hpp"
#include "protection/schedule/write_attribution.hpp"

namespace sealsim::protection {

class WriteSchedule {
 public:
  WriteSchedule(Datapath& datapath, RegionState& region, Metadata& metadata,
                const ScheduleRules& rules, BurstReader& reader)
      : datapath_(datapath),
        region_(region),
        plan_(region.plan),
        metadata_(metadata),
        rules_(rules),
        reader_(reader),
        writer_(datapath, region, metadata, rules),
        reencryption_(datapath, region, metadata, reader, writer_) {}

  /// `request` lies wholly inside the region.
  Response write(const Request& request);

 private:
  /// A write while it is being served.
  struct PendingWrite {
    const Request& request;
    Response& response;  ///< Its last word is that of the latest burst.
    WriteAttribution attribution;
    Cycle sealed;             ///< When all ciphertext and tags so far exist.
    AddressRange unstored{};  ///< The bytes that wait for their burst.
    Address sealed_end = 0;   ///< The first address that has not been sealed.
  };

  /// What renewing a unit's counters found.
  struct Renewal {
    Status status = Status::ok;
    Cycle trusted = 0;
    bool regrouped = false;  ///< The block's other counters changed too, as `before` and `after`.
    CounterBlock before;
    CounterBlock after;
  };

  void write_segment(PendingWrite& write, AddressRange range);
  void renew_counters(PendingWrite& write, UnitBuffer& segment, Cycle at, Renewal& renewal);
  // For a counter that has run out.
  void rekey_and_renew(PendingWrite& write, UnitBuffer& segment, Renewal& renewal);
  void halt_for_overflow(const UnitBuffer& segment, Renewal& renewal);
  /// Sends the segments that are sealed, if there are any.
  void store_burst(PendingWrite& write);
  void fail(PendingWrite& write, Status status, Cycle at);
  void lose_unwritten(const PendingWrite& write);
  void lose_refused(const PendingWrite& write);

  Datapath& datapath_;
  RegionState& region_;
  const RegionPlan& plan_;
  Metadata& metadata_;
  const ScheduleRules& rules_;
  BurstReader& reader_;
  BurstWriter writer_;
  Reencryption reencryption_;
};

}  // namespace sealsim::protection

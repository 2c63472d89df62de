// One protected region: its state, and the schedules that serve timed and debug accesses from it.
#pragma once

#include "protection/schedule/read_schedule.hpp"
#include "protection/schedule/write_schedule.hpp"

namespace sealsim::protection {

class Region {
 public:
  /// `memory` is what lies behind both datapaths.
  Region(const RegionPlan& plan, const ControllerParams& params, Target& memory, Datapath& timed,
         Datapath& debug, PartResources& resources);

  /// A request lies wholly inside the region.
  Response transport(const Request& request) { return timed_.serve(request); }
  bool debug_transport(const Request& request);
  void materialise(AddressRange off_chip) { state_.materialise(off_chip); }
  void note_private_memory() { state_.note_private_memory(); }

 private:
  /// A debug access may come in the middle of a timed one, so each kind has schedules of its own.
  struct Schedules {
    Schedules(Datapath& path, RegionState& state, const ScheduleRules& rules,
              std::uint64_t pads_ahead_bytes)
        : datapath(path),
          metadata(path, state),
          reader(path, state, metadata, rules),
          reads(path, state.plan, rules, reader, pads_ahead_bytes),
          writes(path, state, metadata, rules, reader) {}

    Response serve(const Request& request) {
      if (request.is_read()) return reads.read(request);
      reads.note_write();
      return writes.write(request);
    }

    Datapath& datapath;
    Metadata metadata;
    BurstReader reader;
    ReadSchedule reads;
    WriteSchedule writes;
  };

  RegionState state_;
  ScheduleRules rules_;
  Schedules timed_;
  Schedules debug_;
};

}  // namespace sealsim::protection

// The secure memory controller, as a plain class. It sends each transfer to the regions that it
// falls in. secure_memory.cpp makes a model of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protection/environment.hpp"
#include "protection/region.hpp"
#include "sealsim/pipelining.hpp"

namespace sealsim::protection {

class Controller : public PublicLayout, public PlaintextSource {
 public:
  /// `plans` come from plan_regions. Writes are posted only to the `plain_memory` of `memory`. Its
  /// statistics go under `stats`.
  Controller(const ControllerParams& params, std::vector<RegionPlan> plans,
             std::uint64_t clock_hertz, Target& memory, MemoryRanges plain_memory,
             Environment& environment, StatGroup& stats);

  /// Debug writes load memory until this is called. After it they advance counters, as any write.
  void end_loading() { debug_.mode = AccessMode::debug; }
  /// `next` is the memory, if it watches what crosses the ECC lane.
  void connect_side_lane(SideLane* next) {
    if (ecc_lane_) ecc_lane_->connect(next);
  }
  /// Call it if nothing but the controller can see or change its memory.
  void note_private_memory();
  /// `next` is the memory, if it can prefetch its bytes into the host's cache.
  void send_hints_to(const HostPrefetch* next) { timed_.hinted_memory = next; }
  /// Lets observers see the engines, on tracks that start with `name`.
  void report_to(const std::vector<Observer*>& observers, const std::string& name) {
    timed_.report_to(observers, name);
  }

  // These three have the contracts of Model's functions of the same names.
  Response transport(const Request& request) {
    return pipeline_.overlaps() ? transport_pipelined(request) : transport_now(request);
  }
  bool debug_transport(const Request& request);
  Cycle empty_cache(Cycle at);

  /// Posted writes leave through this port when it is next used, or by a PortThread if it has one.
  [[nodiscard]] DeferredPort& deferred_port() { return deferred_port_; }
  [[nodiscard]] WriteBuffer& write_buffer() { return write_buffer_; }

  /// The addresses that it answers.
  [[nodiscard]] AddressRange span() const { return span_; }
  /// Whether a transfer lies in the span and respects the regions' rights.
  [[nodiscard]] bool allows(const Request& request);

  /// Ends the latest transfer early, as EarlyRelease does. `next` is the memory, or null if it
  /// cannot.
  bool release_early(const EarlyRelease::Cut& cut, EarlyRelease* next);

  [[nodiscard]] std::vector<RegionDescription> regions() const final;
  [[nodiscard]] std::optional<Placement> locate(Address address) const final;
  [[nodiscard]] std::optional<Content> identify(Address off_chip) const final;
  void materialise(AddressRange off_chip) final;
  void add_plaintext_observer(PlaintextObserver& observer) final {
    timed_.observers.push_back(&observer);
  }

 private:
  /// Answers transfers by debug transport, in no time.
  class UntimedMemory final : public Target {
   public:
    explicit UntimedMemory(Target& memory) : memory_(memory) {}
    Response transport(const Request& request) override {
      return {debug_transport(request) ? Status::ok : Status::bus_error, request.at, request.at};
    }
    bool debug_transport(const Request& request) override {
      return memory_.debug_transport(request);
    }

   private:
    Target& memory_;
  };

  /// What a transfer needs to know of a region.
  struct Route {
    AddressRange range;
    bool writable = false;
    bool executable = false;
    Region* region = nullptr;  ///< Null if it is unprotected.

    /// Whether `request` lies wholly in the region, and has the right to.
    [[nodiscard]] bool takes(const Request& request) const {
      return range.contains(request.range()) && !request.data.empty() &&
             (request.is_read() ? executable || request.kind != AccessKind::fetch : writable);
    }
  };

  [[nodiscard]] std::size_t region_of(Address address) const;
  [[nodiscard]] Route route_to(std::size_t region) const;
  /// Calls `visit` with each region's index and its part of `request`.
  template <class Visit>
  void for_each_part(const Request& request, Visit visit) const;
  [[nodiscard]] bool already_holds(const Request& write);

  Response transport_now(const Request& request) {
    if (!latest_route_.takes(request)) return route_and_serve(request);
    const bool only_passes_on = latest_route_.region == nullptr && !timed_.port.posts_writes() &&
                                (request.is_read() || timed_.observers.empty());
    return only_passes_on ? pass_on(request) : serve_whole(request, &latest_route_);
  }
  Response transport_pipelined(Request request);
  Response route_and_serve(const Request& request);
  /// Serves a request that is allowed. `route` is null if it crosses regions.
  Response serve_whole(const Request& request, const Route* route);
  /// Does the same in an unprotected region with no write buffer, unless a write is observed.
  Response pass_on(const Request& request);
  Response serve(Region* region, const Request& request);
  Response pass_unprotected(const Request& request);
  Response serve_in_parts(const Request& request);
  void refuse_uninitialised(Response& response);
  void announce_unprotected_read(const Request& request, const Response& response) const;
  void announce_write(const Request& request) const;

  std::vector<RegionPlan> plans_;
  AddressRange span_;
  LineCache metadata_cache_;
  std::unique_ptr<EccLane> ecc_lane_;  ///< Null unless a scheme keeps its tags there.
  Target& memory_;                     ///< Reached through that lane, if there is one.
  DeferredPort deferred_port_;
  StatGroup write_buffer_stats_;
  WriteBuffer write_buffer_;
  UntimedMemory untimed_memory_;
  StatGroup unreported_stats_;
  Datapath timed_;
  Datapath debug_;
  PartResources part_resources_;
  std::vector<std::unique_ptr<Region>> regions_;  ///< Null where a region is unprotected.
  /// The region of the latest transfer, which the next one is likely to share.
  Route latest_route_;
  /// Whether the latest transfer ended in an unprotected region.
  bool ended_unprotected_ = false;
  InOrderPipeline pipeline_;
};

}  // namespace sealsim::protection

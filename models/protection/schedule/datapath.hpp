// The port, engines and statistics that the regions of one controller share.
//
// A controller has two datapaths. One is the hardware. The other serves debug accesses with the
// same code, but its port takes no time, nobody reads its statistics, and it raises no alarm.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protection/environment.hpp"
#include "protection/metadata/line_cache.hpp"
#include "protection/schedule/port.hpp"
#include "sealsim/host_prefetch.hpp"
#include "sealsim/protection/inspection.hpp"

namespace sealsim::protection {

enum class AccessMode : std::uint8_t {
  timed,
  debug,
  /// Debug accesses before the run starts. Nobody has seen memory yet, so nothing needs checking
  /// and no counter needs to advance.
  loading,
};

/// The metadata cache's use by one zone: tags, counters, or one level of the trees.
struct ZoneStats : StatGroup {
  using StatGroup::StatGroup;

  Counter hits{this, "hits", "look-ups that found the line"};
  Counter misses{this, "misses", "look-ups that read the line from off chip"};
  Counter write_backs{this, "write_backs", "dirty lines written off chip"};
  Formula hit_rate{this, "hit_rate", "hits over look-ups", "ratio",
                   [this] { return ratio(hits.value(), hits.value() + misses.value()); }};
};

class Datapath {
 public:
  Datapath(AccessMode initial_mode, const ControllerParams& params, std::uint64_t clock_hertz,
           Target& memory, LineCache& metadata_cache, Environment& environment, StatGroup& stats);

  /// Gives an engine its utilisation and its place in waveforms.
  void watch_engine(const std::string& name, Engine& engine);
  /// Lets observers see the engines, on tracks that start with `name`.
  void report_to(const std::vector<Observer*>& watchers, const std::string& name);
  /// Made when first asked for.
  ZoneStats& stats_of(std::size_t zone);

  [[nodiscard]] bool is_timed() const { return mode == AccessMode::timed; }
  [[nodiscard]] bool is_asked_for_openings() const {
    return !observers.empty() && std::ranges::any_of(observers, &PlaintextObserver::wants_openings);
  }
  /// Whether data that fail their check are withheld. For a debug write they always are, so that it
  /// never re-authenticates forged bytes.
  [[nodiscard]] bool withholds_bad_data(AlarmAction action) const {
    return action != AlarmAction::log || !is_timed();
  }
  void raise_alarm(Cycle at, Address address, std::string_view reason, AlarmAction action);
  void stop(Cycle at, const std::string& reason);
  /// For a transfer that memory has refused during `work`, which no requester waits for.
  void stop_for_refusal(std::string_view work);
  [[nodiscard]] bool run_is_over(Cycle at) const {
    return is_timed() && environment_.run_is_over(at);
  }

 private:
  Environment& environment_;
  StatGroup& stats_;
  std::deque<ZoneStats> zone_stats_;
  std::vector<std::pair<std::string, Engine*>> watched_engines_;
  std::deque<Formula> engine_use_;

 public:
  AccessMode mode;
  Port port;
  LineCache& cache;
  Engines engines;
  std::vector<PlaintextObserver*> observers;
  const HostPrefetch* hinted_memory = nullptr;  ///< Null if the memory takes no hints.
  /// An off-chip address that the present request needs, and whose first contents memory refused.
  std::optional<Address> uninitialised;

  Counter units_read{&stats_, "units_read", "units decrypted and checked for a read"};
  Counter units_written{&stats_, "units_written", "units encrypted and tagged for a write"};
  Counter partial_writes{
      &stats_, "partial_writes",
      "read-modify-writes: units or blocks that were read to merge a smaller write into them"};
  Counter alarms{&stats_, "alarms", "checks that failed and raised the alarm"};
  Counter failed_prefetches{&stats_, "failed_prefetches", "prefetches dropped for a failed check"};
  Counter refusals{&stats_, "refusals", "transfers outside the span or against a region's rights"};
  Counter overflows{&stats_, "overflows",
                    "counter overflows: writes that found no unused counter value"};
  Counter minor_overflows{
      &stats_, "minor_overflows",
      "writes that changed other units' counters too, as when a minor counter overflows"};
  Counter rekeys{&stats_, "rekeys", "regions re-encrypted under a new key"};
  Counter reencryptions{&stats_, "reencrypted_units",
                        "units re-encrypted after a minor overflow or a change of key"};
  Counter tree_overflows{&stats_, "tree_overflows",
                         "write-backs that changed the counters of a tree node's other children"};
  Counter reauthenticated_nodes{
      &stats_, "reauthenticated_nodes",
      "tree nodes and lines of counters that got a new MAC after a tree overflow"};
  Counter tracked_pad_reuses{
      &stats_, "tracked_pad_reuses",
      "the part of pad_reuses that was tracked, which needs counters of at most 16 bits"};
  bool untracked_pads = false;
  Formula pad_reuses{&stats_, "pad_reuses",
                     "writes that reused a unit's earlier pad; null if that is unknown, because a "
                     "counter of over 16 bits has repeated",
                     "count", [this] {
                       return untracked_pads ? std::nullopt : ratio(tracked_pad_reuses.value(), 1);
                     }};
  Counter bytes_with_pads_ahead{&stats_, "bytes_with_pads_ahead",
                                "bytes read whose pad was started before their request", "bytes"};

  Histogram read_latency{&stats_, "read_latency", "a protected read, from request to wanted word"};
  Histogram read_added{
      &stats_, "read_added",
      "what protection adds to a read: read_latency, less the memory's own time to the first word"};
  Histogram write_latency{&stats_, "write_latency", "a protected write, from request to last word"};
  Histogram write_added{
      &stats_, "write_added",
      "what protection adds to a write: write_latency, less the memory's own time for the burst"};
  Histogram seal_latency{&stats_, "seal_latency",
                         "a protected write, from request until all ciphertext and tags exist"};
};

}  // namespace sealsim::protection

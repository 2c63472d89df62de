// Reads adjacent units in one burst, and decrypts and checks them one at a time.
//
// For one unit, the port fetches the counters, the data, the tag and then the tree nodes. In that
// order, the pad is computed while the data arrive, and each hash while the next node does. For
// several units, the nodes and the tags are fetched before the data.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "protection/codec/unit_buffer.hpp"
#include "protection/metadata/burst_metadata.hpp"
#include "protection/schedule/rules.hpp"

namespace sealsim::protection {

/// When the checks of an opened segment end, and how.
struct Checks {
  Cycle fetched = 0;    ///< When its ciphertext and its tag are all on chip.
  Arrival tag_checked;  ///< Piece by piece; the plaintext's time if it has no tag.
  Cycle tree_checked = 0;
  const char* failure = nullptr;  ///< The first check to fail.
  Cycle failed_at = 0;

  [[nodiscard]] bool failed() const { return failure != nullptr; }
  [[nodiscard]] Cycle done() const { return std::max(tag_checked.last, tree_checked); }
  void fail(const char* reason, Cycle at) {
    if (failed() && failed_at <= at) return;
    failure = reason;
    failed_at = at;
  }
};

class BurstReader {
 public:
  BurstReader(Datapath& datapath, RegionState& region, Metadata& metadata,
              const ScheduleRules& rules);

  /// Fetches `range`, which is whole segments. The burst starts at `start` and wraps around.
  void fetch(AddressRange range, Address start, Cycle at, AccessKind kind);
  [[nodiscard]] const OffChipBurst& burst() const { return *burst_; }
  /// When the port was free after the counters, and after any nodes that went ahead of the data.
  [[nodiscard]] Cycle counters_fetched() const { return counters_fetched_; }
  [[nodiscard]] Cycle nodes_fetched() const { return nodes_fetched_; }
  /// Whether the cipher has made a pad or a tweak for the burst.
  [[nodiscard]] bool made_pad_or_tweak() const {
    return plan_.shape.uses_pad || latest_tweak_.address != address_limit;
  }

  /// Opens a segment of the latest burst. Its cipher can start from cycle `address_known`, or when
  /// its counters are there. Its times stay valid until the next one is opened.
  Checks open(UnitBuffer& segment, Cycle address_known);

  /// Fetches and opens one segment for the controller's own use, as in a read-modify-write.
  /// `counter_block`, if given, is used instead of the stored counters.
  Checks fetch_and_open(UnitBuffer& segment, Cycle at, ByteView counter_block = {}) {
    return rules_.serves_whole_units ? fetch_and_open_whole(segment, at, counter_block)
                                     : fetch_and_open_any(segment, at, counter_block);
  }
  /// When the latest segment's data took the port.
  [[nodiscard]] Cycle data_issued() const { return data_issued_; }

  /// What the memory alone took for a unit's data, from when it was asked.
  struct OwnTime {
    Cycle wanted_words = 1;
    Cycle first_word = 0;
    Cycle wanted = 0;  ///< For the first `wanted_words`.
  };
  /// `fetch_and_open` on the fast path, which leaves no burst(). It is inline in whole_units.cpp,
  /// and only for use there.
  Checks open_whole_unit(UnitBuffer& segment, Cycle at, AccessKind kind, ByteView counter_block,
                         OwnTime& own_time);

  /// Tells observers of a segment that was opened.
  void announce(const UnitBuffer& segment, const Checks& checks, Opening opening) const;
  /// Reports a segment that was opened for `purpose`, with any alarm. False if it must not be used.
  bool admit(const UnitBuffer& segment, const Checks& checks, Purpose purpose,
             AddressRange overwritten = {});

 private:
  [[nodiscard]] UnitRun units_of(AddressRange range, Address start) const {
    return {plan_.unit_at(range.base), plan_.unit_at(range.end() - 1), plan_.unit_at(start)};
  }
  Checks fetch_and_open_any(UnitBuffer& segment, Cycle at, ByteView counter_block);
  void fetch_data_and_tags(AddressRange range, Address start, AccessKind kind);
  void walk_tree_ahead(const UnitRun& units);
  Checks decrypt_and_check(UnitBuffer& segment, Cycle counters_arrived);
  /// Adds to `checks` a tag that has failed, the cipher's own check, and a tree over data.
  void finish_checks(const UnitBuffer& segment, const Codec::Opened& opened, Checks& checks);
  void add_counters_verdict(Checks& checks, const Tree::Verdict& verdict) const {
    if (plan_.has_tree()) checks.tree_checked = std::max(checks.tree_checked, verdict.ready);
    if (!verdict.passed) checks.fail("a unit's counters do not match the tree", verdict.ready);
  }
  Arrival time_ciphertext(AddressRange stored, std::size_t burst_start);
  Arrival time_tag_checks(const Unit& unit, Engine::Results computed);
  [[nodiscard]] Cycle compared_at(const Unit& unit, Cycle computed) const {
    return std::max(computed, unit.tag_ready) + plan_.scheme->compare_cycles;
  }
  void check_leaf(const UnitBuffer& segment, Checks& checks);

  // The steps of the fast path.
  struct CounterTimes {
    Cycle arrived;
    Cycle trusted;
    bool unconfirmed = false;  ///< They are in `own_counters_`, and still have to be checked.
  };
  Checks fetch_and_open_whole(UnitBuffer& segment, Cycle at, ByteView counter_block);
  CounterTimes fetch_own_counters(UnitBuffer& segment, Cycle at);
  /// These two set the unit's `ciphertext` and when it is ready, and return the burst's last word.
  Cycle fetch_own_data(UnitBuffer& segment, AccessKind kind, OwnTime& own_time);
  Cycle fetch_own_data_in_burst(UnitBuffer& segment, AccessKind kind, OwnTime& own_time);
  /// Returns the stored tag, which is empty if the scheme has none, and sets `tag_ready`.
  ByteView fetch_own_tag(UnitBuffer& segment, Cycle at, Cycle data_ends);

  Datapath& datapath_;
  RegionState& region_;
  const RegionPlan& plan_;
  Metadata& metadata_;
  const ScheduleRules& rules_;
  BurstMetadata counters_;
  BurstMetadata tags_;
  // The fast path uses these instead of `counters_` and `tags_`.
  MetadataItem own_counters_;
  MetadataItem own_tags_;

  Cycle at_ = 0;
  Cycle counters_fetched_ = 0;
  Cycle nodes_fetched_ = 0;
  Cycle data_issued_ = 0;
  std::optional<OffChipBurst> burst_;
  Tweak latest_tweak_;
  std::vector<std::uint8_t> stored_;  ///< The burst's bytes, as they are in memory.
  std::vector<std::uint8_t> leaf_;
  // What the Arrivals of the latest segment point to.
  std::vector<Cycle> ciphertext_cycles_;
  std::vector<Cycle> plaintext_cycles_;
  std::vector<Cycle> check_cycles_;
};

/// When the parts can have a unit's counters, if their block is there by cycle `arrived`.
inline Cycle time_counters(Datapath& datapath, const RegionPlan& plan, Cycle arrived) {
  if (plan.zones[counter_zone].place != Place::on_chip) return arrived;
  return datapath.engines.counters.issue(arrived, plan.shape.counters_per_unit).last;
}

/// Takes a segment's counters from their block.
inline void read_counters(const RegionState& region, UnitBuffer& segment, ByteView block) {
  region.codec.read_counters(*segment.unit.engines, block,
                             region.plan.zones[counter_zone].slot_of(segment.index),
                             segment.counters);
}

}  // namespace sealsim::protection

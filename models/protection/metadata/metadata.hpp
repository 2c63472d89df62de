// Reads and writes one region's tags, counters and tree nodes, wherever they are kept. What comes
// from off chip is checked against the tree, which this class calls confirming it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "protection/codec/region_state.hpp"
#include "protection/schedule/datapath.hpp"
#include "sealsim/copy_burst.hpp"

namespace sealsim::protection {

/// A tag, a line of tags, a block of counters or a tree node, while it is in use. Its bytes may be
/// in the metadata cache, and are then valid only until another item is confirmed.
struct MetadataItem {
  std::size_t zone = 0;
  std::uint64_t index = 0;
  Address address = 0;  ///< If its zone is off chip.
  ByteSpan bytes;
  Line* line = nullptr;
  bool unconfirmed = false;  ///< It is a line that came from off chip and is not yet checked.
  Cycle asked = never;       ///< When it asked for the port, if it had to be fetched.
  Cycle arrived = 0;
  Cycle trusted = 0;
  std::array<std::uint8_t, max_tag_bytes> buffer;

  /// Keeps what `other` now holds in this item's own buffer.
  void copy_from(const MetadataItem& other) {
    zone = other.zone;
    bytes = {buffer.data(), other.bytes.size()};
    copy_burst(bytes.data(), other.bytes.data(), bytes.size());
  }
};

class Metadata final : public LineOwner {
 public:
  Metadata(Datapath& datapath, RegionState& region);

  /// Gets the item that serves `unit`. One that is to be `replaced` whole need not be read. A line
  /// that misses asks for the port after its look-up, or in `asks_by` if that is sooner.
  void fetch(MetadataItem& item, std::size_t zone, std::uint64_t unit, Cycle at,
             bool replaced = false, Cycle asks_by = never);
  /// The line that serves `unit` if the metadata cache has it, which counts as a hit. Otherwise
  /// null, and nothing is counted.
  Line* use_if_cached(std::size_t zone, std::uint64_t unit) {
    const Level& level = levels_[zone];
    if (level.place != Place::cached) return nullptr;
    return use_if_cached(level, level.address_of(level.item_of(unit)));
  }

  /// Tells the memory and the tree what opening `unit` is likely to need, to save the host time.
  void prefetch_on_host(std::uint64_t unit) const;

  /// Walks up the tree from a fetched item to the first node on chip, and caches what passes.
  Tree::Verdict confirm(MetadataItem& item) { return confirm(item, false); }
  /// The same for an item that is about to change. A scheme that only logs its alarms goes on with
  /// one that fails. Otherwise that one stays `unconfirmed`, and must not be stored.
  Tree::Verdict confirm_for_change(MetadataItem& item) {
    return confirm(item, !withholds_bad_data());
  }

  /// Stores a confirmed item that was changed in cycle `at`. Returns the last cycle that this
  /// takes.
  Cycle store(MetadataItem& item, Cycle at);

  /// Drops the cached line with the tag of `unit`, unless it is dirty, since the tag has failed.
  void forget_tag(std::uint64_t unit);

  /// For a tree over data: brings the parent of `unit` into the cache, if it passes.
  void fetch_parent_of_leaf(std::uint64_t unit, Cycle at);
  /// For a tree over data. Binding returns when the leaf's parent is confirmed, not updated.
  Tree::Verdict verify_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at);
  Tree::Verdict bind_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at);

  Cycle write_back(const Line& line, Cycle at) override;

 private:
  /// A zone, with what a walk through the tree needs to know of it at each step.
  struct Level : Zone {
    ZoneStats* stats = nullptr;  ///< Null unless it is cached.
    bool has_parent = false;
    std::uint64_t slot_mask = 0;  ///< In a level of the tree: a node's children, less one.
  };

  Line* use_if_cached(const Level& level, Address address) {
    Line* const line = cache_.peek(address);
    if (line == nullptr) return nullptr;
    if (datapath_.is_timed()) cache_.touch(*line);
    ++level.stats->hits;
    return line;
  }
  void read(const Level& level, MetadataItem& item);
  /// Returns the cycle of the last word.
  Cycle write(const Zone& zone, Address address, ByteSpan bytes, Cycle at);
  void write_through(MetadataItem& item, Cycle at);
  Cycle bind_and_write(const Line& line, Cycle at);
  Tree::Verdict confirm(MetadataItem& item, bool keep_if_bad) {
    return item.unconfirmed ? walk(item, keep_if_bad) : Tree::Verdict{item.trusted};
  }
  Tree::Verdict walk(MetadataItem& item, bool keep_if_bad);
  Tree::Verdict read_and_decrypt(MetadataItem& item, bool keep_if_bad);
  /// Checks a line or a leaf against its fetched parent, and that against the tree above it.
  Tree::Verdict verify(Address address, std::uint64_t index, ByteSpan child, Cycle child_ready,
                       MetadataItem& parent, bool keep_if_bad);
  [[nodiscard]] Tree::Verdict check(const Tree::Edge& link) const {
    return region_.tree.call(datapath_.engines, [&](Tree& tree) { return tree.verify(link); });
  }
  /// `overflowed` gets the slots whose counters have changed too, if any.
  [[nodiscard]] Cycle bind(Tree::Edge link, Tree::Slots& overflowed) const {
    link.overflowed = &overflowed;
    return region_.tree.call(datapath_.engines, [&](Tree& tree) { return tree.bind(link); });
  }
  // Binding `line` has changed its parent from `before` to `after`. Both return the first cycle
  // after their work.
  Cycle reauthenticate_siblings(const Line& line, Tree::Slots slots, const MetadataItem& before,
                                const MetadataItem& after, Cycle at);
  Cycle reauthenticate(std::size_t zone, std::uint64_t index, const MetadataItem& before,
                       const MetadataItem& after, Cycle at);
  [[nodiscard]] Tree::Edge edge(Address address, std::uint64_t index, ByteSpan child,
                                Cycle child_ready, const MetadataItem& parent) const {
    return {.engines = &datapath_.engines,
            .address = address,
            .child = child,
            .parent = {parent.bytes.data(), plan_.shape.line_bytes},
            .slot = index & levels_[parent.zone].slot_mask,
            .child_ready = child_ready,
            .parent_ready = parent.arrived,
            .level = parent.zone - first_tree_zone};
  }
  [[nodiscard]] std::uint64_t first_unit(std::size_t zone, std::uint64_t index) const {
    return index << levels_[zone].item_shift;
  }
  [[nodiscard]] bool withholds_bad_data() const {
    return datapath_.withholds_bad_data(plan_.scheme->on_alarm);
  }

  Datapath& datapath_;
  RegionState& region_;
  const RegionPlan& plan_;
  LineCache& cache_;
  std::vector<Level> levels_;        ///< By zone.
  const HostPrefetch* hinted_tree_;  ///< Null if the tree takes no hints.
};

}  // namespace sealsim::protection

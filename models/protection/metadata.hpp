// One region's tags, counters and tree nodes, wherever they are kept.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "datapath.hpp"
#include "plan.hpp"
#include "sparse_table.hpp"

namespace sealsim::protection {

/// An item of a zone, in use. Its bytes may be in the cache, so the next `confirm` can move them.
struct Item {
  std::size_t zone = 0;
  std::uint64_t index = 0;
  ByteSpan bytes;
  Line* line = nullptr;
  bool unconfirmed = false;  ///< It is a line that came from off chip and is not yet cached.
  Cycle arrived = 0;
  Cycle trusted = 0;
  std::array<std::uint8_t, max_tag_bytes> buffer;
};

class Metadata final : public LineOwner {
 public:
  Metadata(Datapath& datapath, const RegionPlan& plan);

  /// Gets the item that serves `unit`. One that is to be `replaced` whole need not be read.
  void fetch(Item& item, std::size_t zone, std::uint64_t unit, Cycle at, bool replaced = false) {
    item.zone = zone;
    item.index = plan_.zones[zone].item_of(unit);
    item.arrived = item.trusted = at;
    if (plan_.zones[zone].place == Place::on_chip) {
      item.bytes = states_[zone].on_chip[item.index];
    } else {
      fetch_off_chip(item, at, replaced);
    }
  }
  /// Walks up the tree from a fetched item to the first node on chip, and caches what passes.
  Tree::Verdict confirm(Item& item, bool keep_if_bad) {
    return item.unconfirmed ? walk(item, keep_if_bad) : Tree::Verdict{item.trusted};
  }
  /// Keeps the changes made in cycle `at` to a confirmed item. Returns the last cycle it takes.
  Cycle store(Item& item, Cycle at);

  /// For a tree over data. Binding returns when the leaf's parent is confirmed, not updated.
  Tree::Verdict verify_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at);
  Tree::Verdict bind_leaf(std::uint64_t unit, ByteSpan leaf, Cycle leaf_ready, Cycle at);

  Cycle write_back(const Line& line, Cycle at) override;

  // These take no time, check nothing, and leave the cache's order and dirt as they are.
  void peek(Item& item, std::size_t zone, std::uint64_t unit);
  /// Returns whether the off-chip copy changed.
  bool poke(Item& item);
  [[nodiscard]] bool peek_at_leaf(std::uint64_t unit, ByteSpan leaf);
  void poke_leaf(std::uint64_t unit, ByteSpan leaf);
  /// Gives an off-chip block of counters or node its first value, unless it has it.
  void materialise(std::size_t zone, std::uint64_t index);

 private:
  struct ZoneState {
    SparseTable on_chip;
    SparseBits materialised;
    ZoneStats* stats = nullptr;
  };

  void fetch_off_chip(Item& item, Cycle at, bool replaced);
  Tree::Verdict walk(Item& item, bool keep_if_bad);
  [[nodiscard]] bool has_parent(std::size_t zone) const {
    return zone >= first_tree_zone || (zone == counter_zone && tree_ && !plan_.tree_covers_data);
  }
  [[nodiscard]] std::uint64_t first_unit(std::size_t zone, std::uint64_t index) const {
    return index * plan_.zones[zone].units_per_item;
  }
  [[nodiscard]] Tree::Edge edge(Engines& engines, Address address, std::uint64_t index,
                                ByteSpan child, Cycle child_ready, const Item& parent) const;

  Datapath& datapath_;
  const RegionPlan& plan_;
  std::unique_ptr<Tree> tree_;
  std::vector<ZoneState> states_;
};

}  // namespace sealsim::protection

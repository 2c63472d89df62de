// What a protected region holds between accesses: its key, its on-chip metadata, and a record of
// which off-chip bytes exist yet. Protected memory starts as sealed zeros, but each unit and each
// line of metadata is only made when it is first needed, so host memory follows what a run uses.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "protection/codec/codec.hpp"
#include "protection/codec/pad_history.hpp"
#include "protection/metadata/sparse_table.hpp"

namespace sealsim::protection {

class RegionState {
 public:
  /// `memory` is written by debug transport. `idle_engines` are the dummies for work outside
  /// simulated time.
  RegionState(const RegionPlan& region_plan, Target& memory, Engines& idle_engines,
              PartResources& part_resources);

  /// Call it if only the controller can see its memory. A unit's ciphertext then need not be
  /// written before the unit is used.
  void note_private_memory();

  /// Seals the unit, and those whose tags come on chip with its own, unless they are sealed.
  void materialise_unit(std::uint64_t unit) {
    if (stored_.test(unit)) [[likely]]
      return;
    if (const auto refused = seal_zeros_around(unit)) on_refused_initialisation(*refused);
  }
  /// The same before a timed write of the whole unit, which does not need its first contents.
  void materialise_for_overwrite(std::uint64_t unit) {
    if (!stored_.test(unit) && seal_zeros_around(unit)) stored_.set(unit);
  }
  /// Gives an off-chip block of counters or a tree node its first value, unless it has it.
  void materialise_item(std::size_t zone, std::uint64_t index) {
    if (zone != tag_zone && !zones_[zone].materialised.test(index)) [[unlikely]]
      initialise(zone, index);
  }
  /// Both, for all that the region keeps in a range of off-chip addresses.
  void materialise(AddressRange off_chip);
  [[nodiscard]] bool is_materialised(std::uint64_t unit) const {
    return stored_.test(unit) || (defers_neighbours_ && has_tag(unit));
  }

  [[nodiscard]] bool is_lost(std::size_t zone, std::uint64_t index) const {
    return !lost_lines.empty() && lost_lines.contains({zone, index});
  }

  [[nodiscard]] ByteSpan on_chip(std::size_t zone, std::uint64_t index) {
    return zones_[zone].on_chip[index];
  }

  const RegionPlan& plan;
  PartResources& resources;
  std::uint64_t epoch = 0;
  Codec codec;
  NamedPart<Tree> tree;            ///< Empty if the scheme has none.
  std::optional<PadHistory> pads;  ///< Kept only where a pad can recur.

  // Units and lines that could not be updated because a check failed. Their old off-chip bytes
  // might pass a check again, so they are marked to fail every one. Overwriting all of a lost unit
  // recovers it.
  std::set<std::uint64_t> lost_units;
  std::set<std::pair<std::size_t, std::uint64_t>> lost_lines;  ///< By zone and index.
  /// The lost units whose write the memory refused. Reading one is a bus error, and no alarm.
  std::set<std::uint64_t> refused_units;

  /// Told the off-chip address if memory refuses the first contents of something that is needed.
  std::function<void(Address)> on_refused_initialisation;

  /// The units whose counters have advanced and whose ciphertext has not left yet. Other threads
  /// run while the controller waits for a bus, and their debug reads take the plaintext from here.
  struct UnstoredUnits {
    Address base = 0;
    std::vector<std::uint8_t> plaintext;

    [[nodiscard]] AddressRange range() const { return {base, plaintext.size()}; }
    void append(Address address, ByteView unit) {
      if (plaintext.empty()) base = address;
      plaintext.insert(plaintext.end(), unit.begin(), unit.end());
    }
  } unstored;
  /// While this is set, a unit's ciphertext may not match its current counters or key.
  bool is_reencrypting = false;

 private:
  struct ZoneState {
    SparseTable on_chip;
    SparseBits materialised;
  };

  // These two return an address that memory refused, if it did. The unit then does not exist yet.
  std::optional<Address> seal_zeros_around(std::uint64_t unit);
  std::optional<Address> seal_zeros(std::uint64_t unit, bool stores_data, bool stores_tag);
  /// The first and the end of the units whose tags share a line with that of `unit`.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> neighbours_of(std::uint64_t unit) const;
  [[nodiscard]] bool has_tag(std::uint64_t unit) const;
  void initialise(std::size_t zone, std::uint64_t index);
  bool put(Address address, ByteSpan bytes);

  Target& memory_;
  Engines& idle_engines_;
  SparseBits stored_;  ///< The units whose ciphertext is in memory.
  /// If set, sealing a unit stores only the tags of its neighbours. A neighbour's ciphertext is
  /// made when it is first used.
  bool defers_neighbours_ = false;
  std::vector<ZoneState> zones_;
};

}  // namespace sealsim::protection

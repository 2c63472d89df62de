// Finds an attack's victims, from the public layout and from what has crossed the bus.
#pragma once

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "flat_table.hpp"
#include "places.hpp"
#include "sealsim/attack/attack.hpp"
#include "seen_transfers.hpp"

namespace sealsim::attack {

class Targets {
 public:
  using Strike = std::function<bool(const Victim&)>;

  Targets(const AttackParams& params, const Places& places, const protection::PublicLayout& layout,
          std::mt19937_64& random);

  /// With `at`, the place decides between code and data.
  [[nodiscard]] TargetKind kind() const { return kind_; }
  /// Whether the target exists off chip for some unit that `attack` applies to.
  [[nodiscard]] bool exist_for(const Attack& attack) const;

  /// The items of the target's kind in a transfer become live, whether they are in `at` or not.
  void note_live(const Request& request) {
    if (!seen_.note_and_test(request)) add_live(request);
  }
  std::vector<Victim> of(const Request& request);
  /// Finds the same items as `of`, and leaves the random sequence where that would.
  void find_items(const Request& request, std::vector<protection::Content>& items);
  std::optional<Victim> random_live();
  std::optional<Victim> at(const Place& place);

  /// Offers the live victims in random order, then the rest of `at`, until `strike` takes one.
  void offer_all(const Strike& strike);
  /// Offers the victims that a read is about to fetch.
  void offer_read(const Request& read, const Strike& strike);

 private:
  using Content = protection::Content;

  [[nodiscard]] bool is_code(AddressRange unit) const;
  [[nodiscard]] bool is_of_kind(const Content& content, AccessKind traffic) const;
  [[nodiscard]] bool is_in_place(const Content& content) const;
  template <class Action>
  void for_each_of_kind(const Request& request, Action action) const;
  void add_live(const Request& request);
  [[nodiscard]] std::vector<AddressRange> items_of(const Placement& placement) const;
  Victim make_victim(const Content& content, const std::optional<Place>& place);
  /// In random order, until `strike` takes one. It uses up `items`.
  template <class Item>
  bool offer(std::vector<Item>& items, const Strike& strike);
  [[nodiscard]] Content content_of(Address item) const { return *layout_.identify(item); }
  [[nodiscard]] static Content content_of(const Content& item) { return item; }

  const AttackParams& params_;
  const Places& places_;
  const protection::PublicLayout& layout_;
  std::mt19937_64& random_;
  std::optional<Place> place_;
  TargetKind kind_;
  std::vector<Address> live_;  ///< The items' off-chip addresses, in the order first seen.
  FlatSet<Address> is_live_;
  SeenTransfers seen_;
  std::vector<Content> read_items_;  ///< Room for offer_read.
};

}  // namespace sealsim::attack

#include "targets.hpp"

#include <algorithm>

namespace sealsim::attack {
namespace {

constexpr std::uint64_t victim_word_bytes = 4;

AccessKind stored_as(TargetKind kind) {
  switch (kind) {
    case TargetKind::tag:
      return AccessKind::tag;
    case TargetKind::counter:
      return AccessKind::counter;
    case TargetKind::tree:
      return AccessKind::tree;
    default:
      return AccessKind::data;
  }
}

}  // namespace

Targets::Targets(const AttackParams& params, const Places& places,
                 const protection::PublicLayout& layout, std::mt19937_64& random)
    : params_(params), places_(places), layout_(layout), random_(random), kind_(params.target) {
  if (params.at.empty()) return;
  place_ = places.off_chip(params.at);
  if (places.knows_code() && stored_as(kind_) == AccessKind::data) {
    kind_ = is_code(place_->range) ? TargetKind::code : TargetKind::data;
  }
}

bool Targets::is_code(AddressRange unit) const {
  return std::ranges::any_of(places_.code(),
                             [&](const AddressRange& code) { return code.overlaps(unit); });
}

bool Targets::is_of_kind(const Content& content, AccessKind traffic) const {
  if (content.kind != stored_as(kind_)) return false;
  if (content.kind != AccessKind::data || (place_ && is_in_place(content))) return true;
  const bool code = places_.knows_code() ? is_code(content.serves) : traffic == AccessKind::fetch;
  return code == (kind_ == TargetKind::code);
}

bool Targets::is_in_place(const Content& content) const {
  return !place_ || place_->range.overlaps(content.serves);
}

std::vector<AddressRange> Targets::items_of(const Placement& placement) const {
  if (kind_ == TargetKind::tree) return placement.tree;
  AddressRange item = placement.data;
  if (kind_ == TargetKind::tag) item = placement.tag;
  if (kind_ == TargetKind::counter) item = placement.counter;
  if (item.size == 0) return {};
  return {item};
}

bool Targets::exist_for(const Attack& attack) const {
  return std::ranges::any_of(layout_.regions(), [&](const protection::RegionDescription& region) {
    const AddressRange range = region.shape.range;
    if (place_ && !place_->range.overlaps(range)) return false;
    if (kind_ == TargetKind::code && places_.knows_code() && !is_code(range)) return false;
    const Placement sample = *layout_.locate(range.base);
    return !items_of(sample).empty() && attack.applies(sample);
  });
}

template <class Action>
void Targets::for_each_of_kind(const Request& request, Action action) const {
  for (Address address = request.address; address < request.range().end();) {
    const std::optional<Content> content = layout_.identify(address);
    if (content && is_of_kind(*content, request.kind)) action(*content);
    address = content ? content->item.end() : address + 1;
  }
}

Victim Targets::make_victim(const Content& content, const std::optional<Place>& place) {
  Victim victim{.bytes = content.item, .placement = *layout_.locate(content.serves.base)};
  victim.allowed = content.item;
  if (place && content.kind == AccessKind::data) {
    const Address base = std::max(place->range.base, content.serves.base);
    const Address end = std::min(place->range.end(), content.serves.end());
    victim.allowed = {content.item.base + (base - content.serves.base), end - base};
    victim.pinned = place->pinned;
  }
  // Drawn in any case, so that `aim` does not change which victim a seed picks.
  const std::uint64_t word = random_() % divide_up(victim.allowed.size, victim_word_bytes);
  if (params_.aim == Aim::in_turn) victim.turn = params_.seed;
  victim.aim = victim.turn ? victim.piece_in_turn(victim_word_bytes)
                           : victim.allowed.base + (victim_word_bytes * word);
  return victim;
}

void Targets::add_live(const Request& request) {
  for_each_of_kind(request, [&](const Content& content) {
    if (is_live_.insert(content.item.base).second) live_.push_back(content.item.base);
  });
}

std::vector<Victim> Targets::of(const Request& request) {
  std::vector<Victim> victims;
  for_each_of_kind(request, [&](const Content& content) {
    if (is_in_place(content)) victims.push_back(make_victim(content, place_));
  });
  return victims;
}

void Targets::find_items(const Request& request, std::vector<Content>& items) {
  items.clear();
  for_each_of_kind(request, [&](const Content& content) {
    if (is_in_place(content)) items.push_back(content);
  });
  random_.discard(items.size());  // make_victim draws once for each.
}

std::optional<Victim> Targets::random_live() {
  if (live_.empty()) return std::nullopt;
  return make_victim(*layout_.identify(live_[random_() % live_.size()]), std::nullopt);
}

std::optional<Victim> Targets::at(const Place& place) {
  const std::vector<AddressRange> items = items_of(*layout_.locate(place.range.base));
  if (items.empty()) return std::nullopt;
  return make_victim(*layout_.identify(items.front().base), place);
}

// Not std::shuffle, whose order differs between standard libraries.
template <class Item>
bool Targets::offer(std::vector<Item>& items, const Strike& strike) {
  for (; !items.empty(); items.pop_back()) {
    std::swap(items[random_() % items.size()], items.back());
    const Content content = content_of(items.back());
    if (is_in_place(content) && strike(make_victim(content, place_))) return true;
  }
  return false;
}

void Targets::offer_all(const Strike& strike) {
  std::vector<Address> live = live_;
  if (offer(live, strike) || !place_) return;
  std::vector<Address> unseen;
  FlatSet<Address> listed = is_live_;
  for (Address address = place_->range.base; address < place_->range.end();) {
    const std::optional<Placement> placement = layout_.locate(address);
    if (!placement) break;
    for (const AddressRange& item : items_of(*placement)) {
      if (listed.insert(item.base).second) unseen.push_back(item.base);
    }
    address = placement->unit.end();
  }
  offer(unseen, strike);
}

void Targets::offer_read(const Request& read, const Strike& strike) {
  read_items_.clear();
  for_each_of_kind(read, [&](const Content& content) { read_items_.push_back(content); });
  // The read of a counter that serves one unit shows that the unit is read next. A replay has to
  // act now, before the counter arrives.
  if (read.kind == AccessKind::counter && stored_as(kind_) == AccessKind::data) {
    const AddressRange served = layout_.identify(read.address)->serves;
    const Placement placement = *layout_.locate(served.base);
    const Content unit = content_of(placement.data.base);
    if (placement.unit == served && is_of_kind(unit, read.kind)) read_items_.push_back(unit);
  }
  offer(read_items_, strike);
}

}  // namespace sealsim::attack

#include "cpu/translate/translator.hpp"

#include <algorithm>
#include <utility>

#include "sealsim/short_cuts.hpp"

namespace sealsim::translate {
namespace {

/// Most code that has run so often goes on running for long enough to repay its translation.
constexpr std::uint16_t usual_visits = 200;

}  // namespace

Translator::Translator(CoreLayout core, Describe describe)
    : core_(std::move(core)),
      describe_(std::move(describe)),
      is_on_(short_cuts().translation && short_cuts().fast_paths),
      visits_to_translate_(short_cuts().eager_translation ? 0 : usual_visits),
      lines_(is_on_ ? core_.fetch_cache : nullptr),
      visits_(RecentBlocks::count) {}

const Stop& Translator::run_on(HostCode::OpenLink* link, Cycle limit) {
  if (is_stale_ || lines_.is_stale()) [[unlikely]] {
    start_afresh();
    link = nullptr;
  }
  while (const EntryPoint entry = find_or_translate(stop_.at)) {
    if (link != nullptr) host_->link(link, entry);
    if (lines_.last_arrival() >= stop_.now) {
      stop_.reason = Reason::code_absent;
      break;
    }
    if (core_.is_profiled()) core_.profile->make_room();
    const Cycle began = stop_.now;
    link = host_->run(entry, limit, stop_);
    payoff_.note_run(stop_.now - began);
    if (stop_.reason != Reason::cold) break;
  }
  if (visits_to_translate_ != 0) payoff_.review(stop_.now);
  return stop_;
}

EntryPoint Translator::find_or_translate(Position position) {
  if (const EntryPoint entry = recent_entry(position)) return entry;
  const std::size_t index = RecentBlocks::index_of(position);
  std::uint16_t& visits = visits_[index];
  if (visits < visits_to_translate_) {
    ++visits;
    payoff_.note_cold_visit();
    return nullptr;
  }
  const auto found = blocks_.find(position);
  const EntryPoint entry = found != blocks_.end() ? found->second : translate(position);
  if (entry != nullptr) {
    recent_->slots[index] = {position, entry};
  } else {
    visits = 0;
  }
  return entry;
}

EntryPoint Translator::translate(Position position) {
  if (host_ == nullptr && is_on_) {
    recent_ = std::make_unique<RecentBlocks>();
    host_ = HostCode::make(core_, *recent_);
    is_on_ = host_ != nullptr;
  }
  if (!is_on_ || is_stale_) return nullptr;
  const std::optional<Block> block = describe_(position);
  if (!block) return nullptr;
  payoff_.note_translation(block->steps.size());
  const EntryPoint entry = host_->add(position, *block);
  if (entry == nullptr) {
    is_stale_ = true;
  } else {
    blocks_.emplace(position, entry);
  }
  return entry;
}

void Translator::start_afresh() {
  is_stale_ = false;
  lines_.clear();
  if (blocks_.empty()) return;
  if (core_.is_profiled()) core_.profile->forget_stretches();
  blocks_.clear();
  host_->clear();
  recent_->slots.fill({});
  std::ranges::fill(visits_, 0);
  payoff_.note_fresh_start();
}

}  // namespace sealsim::translate

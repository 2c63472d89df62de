#include "cpu/or1200/units/fetch_unit.hpp"

#include <algorithm>

namespace sealsim::or1200 {

FetchUnit::FetchUnit(Machine& machine, std::uint32_t address)
    : machine_(machine), cache_(machine.core.fetch_route.cache), control_{.address = address} {
  if (cache_ != nullptr)
    index_mask_ = (cache_->geometry().sets * cache_->geometry().line_bytes) - 1;
}

FetchUnit::Answer FetchUnit::answer(Cycle now) {
  const bool cache_on = cache_is_on();
  const bool is_looking_up = control_.state == State::lookup || control_.state == State::waiting;
  const bool tags_are_valid =
      is_looking_up && !control_.tags_were_lent && !bus_.line_is_installed_early();
  matching_line_ = tags_are_valid
                       ? cache_->probe(with_tag_and_set(control_.cache_address, control_.tags_read))
                       : nullptr;
  hit_ = cache_on && control_.state == State::lookup && matching_line_ != nullptr &&
         !control_.uncached;
  arrival_ = bus_.receive(now);

  const bool listens_to_bus = is_looking_up || !cache_on;
  const Answer answer{
      .has_word = hit_ || control_.qmem_answers || (listens_to_bus && arrival_.words > 0),
      .error = listens_to_bus && !control_.qmem_answers ? arrival_.error : Exception::none};
  answered_ = answer.given();
  if (hit_ || control_.qmem_answers) {
    has_missed_ = false;
  } else if (is_looking_up || !bus_.is_idle()) {
    has_missed_ = true;
  }
  return answer;
}

std::uint32_t FetchUnit::take_word() {
  const auto word_in = [this](const CachePort::Line& line, std::uint32_t address) {
    return read_word(line.bytes + (address & (cache_->geometry().line_bytes - 1)));
  };
  if (hit_) {
    ++machine_.core.fetch_route.counts.reads;
    cache_->touch(*matching_line_);
    return word_in(*matching_line_, control_.cache_address);
  }
  const std::uint32_t physical = control_.tlb_was_read ? translate(address()).address : address();
  if (!control_.qmem_answers) {
    if (const auto word = bus_.single_word(physical)) return *word;
    if (const auto* line = cache_ != nullptr ? cache_->probe(physical) : nullptr) {
      return word_in(*line, physical);
    }
  }
  // Besides the QMEM, this is reached when a word meant for another address ends the wait, as can
  // happen just after the cache is switched. The RTL executes that word; this takes the right one.
  return machine_.peek(physical);
}

bool FetchUnit::end_cycle(Cycle now, const Demand& demand) {
  // Comparing the states takes about as long as simulating a cycle, so it is done only where
  // several cycles could then be skipped.
  if (demand.address != address() || bus_.next_change() <= now + 2) {
    advance_state(now, demand);
    return false;
  }
  const Control before = control_;
  advance_state(now, demand);
  return arrival_.words == 0 && arrival_.error == Exception::none && control_ == before;
}

[[gnu::flatten]] void FetchUnit::advance_state(Cycle now, const Demand& demand) {
  Lookup lookup = translate_demand(demand);
  const bool in_qmem = machine_.qmem.range.contains(lookup.address);
  control_.qmem_answers = in_qmem && lookup.wanted && !demand.qmem_taken;  // Rule F8.
  lookup.wanted = lookup.wanted && !in_qmem;

  if (cache_is_on()) {
    const FetchBus::Want want = cache_wants();
    bus_.end_cycle(now, want, control_.cache_address);
    control_.tags_read = want == FetchBus::Want::nothing ? lookup.address : control_.cache_address;
    control_cache(lookup);
  } else {  // Rule F7.
    bus_.end_cycle(now, lookup.wanted ? FetchBus::Want::word : FetchBus::Want::nothing,
                   lookup.address);
    control_.state = State::idle;
  }
  control_.tags_were_lent = demand.tags_addressed;
  control_.address = demand.address;
}

void FetchUnit::invalidate(std::uint32_t address) {
  CachePort::Line* const line = cache_ != nullptr ? controlled_line(*cache_, address) : nullptr;
  // A line that is being filled stays, since the RTL marks it valid with each word that arrives.
  if (line == nullptr || line->dirty || bus_.is_filling(*line)) return;
  cache_->maintain(CachePort::Maintenance::invalidate, *line, 0);
}

bool FetchUnit::can_follow_schedule() const {
  if (control_.uncached || control_.tags_were_lent || control_.tlb_was_read ||
      control_.tlb_lent_cycles != 0 || machine_.qmem.range.contains(address())) {
    return false;
  }
  if (control_.state == State::idle) return bus_.is_idle();
  if (control_.state == State::refill) return control_.words_left == bus_.words_to_come();
  return control_.state == State::lookup && bus_.is_idle() && control_.cache_address == address();
}

FetchSchedule FetchUnit::schedule(Cycle now) const {
  if (control_.state == State::lookup) {
    return {.lookup = now, .follows_hit = control_.has_hit, .has_missed = has_missed_};
  }
  const Cycle idle = control_.state == State::refill ? bus_.last_word() + 1 : now;
  return {.lookup = idle + 1, .has_missed = has_missed_};
}

void FetchUnit::resume(std::uint32_t address, const FetchSchedule& schedule, Cycle now) {
  has_missed_ = schedule.has_missed;
  control_ = {.address = address,
              .cache_address = address,
              .tags_read = address,
              .state = schedule.lookup < now ? State::waiting : State::lookup,
              .has_hit = schedule.follows_hit};
  if (schedule.word_at != never) return;

  bus_.catch_up(now);
  if (schedule.lookup > now) {
    control_.words_left = static_cast<std::uint32_t>(bus_.words_to_come());
    control_.state = control_.words_left > 0 ? State::refill : State::idle;
  }
  // A lookup in the past has missed, and its request is on the way to the bus (rule F3).
  for (Cycle missed = schedule.lookup; missed < now; ++missed) {
    const bool cached = cache_->is_cached(address);
    bus_.end_cycle(missed, cached ? FetchBus::Want::line : FetchBus::Want::word, address);
  }
}

Tlb::Translation FetchUnit::translate(std::uint32_t address) const {
  const bool supervisor = machine_.system.mode().has(Mode::supervisor);
  return machine_.system.fetch_tlb().translate(
      address, supervisor ? Tlb::supervisor_execute : Tlb::user_execute);
}

Exception FetchUnit::fault_in(const Tlb::Translation& translation) {
  if (!translation.hit) return Exception::fetch_tlb_miss;
  return translation.allowed ? Exception::none : Exception::fetch_page_fault;
}

FetchUnit::Lookup FetchUnit::translate_demand(const Demand& demand) {
  // Rule F4: the page number reaches the cache a cycle late, even with the MMU off, and nothing
  // is looked up in that cycle.
  const std::uint32_t looked_up = (address() & ~(page_bytes - 1)) | (demand.address % page_bytes);
  Lookup lookup{looked_up, demand.wanted && looked_up == demand.address};

  // An SPR instruction may use the TLB for two cycles, and again only after a word has been
  // fetched.
  constexpr std::uint8_t longest_loan = 2;
  const bool tlb_lent = demand.tlb_addressed && control_.tlb_lent_cycles < longest_loan;
  if (answered_) {
    control_.tlb_lent_cycles = 0;
  } else if (tlb_lent || control_.tlb_lent_cycles == 1) {
    ++control_.tlb_lent_cycles;
  }

  if (demand.translated) {  // Rule F9.
    const Tlb::Translation translation = translate(looked_up);
    lookup = {translation.address,
              lookup.wanted && control_.tlb_was_read && !tlb_lent &&
                  fault_in(translation) == Exception::none,
              translation.uncached};
  }
  control_.tlb_was_read = demand.translated && demand.wanted && !tlb_lent;
  return lookup;
}

FetchBus::Want FetchUnit::cache_wants() const {
  if (control_.state == State::refill) return FetchBus::Want::line;
  if (control_.state == State::idle) return FetchBus::Want::nothing;
  if (matching_line_ != nullptr) {
    return control_.state == State::lookup ? FetchBus::Want::nothing : FetchBus::Want::word;
  }
  const bool cached = !control_.uncached && cache_->is_cached(control_.cache_address);
  return cached ? FetchBus::Want::line : FetchBus::Want::word;
}

void FetchUnit::control_cache(const Lookup& lookup) {
  switch (control_.state) {
    case State::idle:
      if (!lookup.wanted) return;
      control_.state = State::lookup;
      control_.cache_address = lookup.address;
      control_.uncached = lookup.uncached;
      control_.has_hit = false;
      break;
    case State::lookup:
    case State::waiting:
      continue_lookup(lookup);
      break;
    case State::refill:
      count_refill_words();
      if (arrival_.error != Exception::none) control_.state = State::idle;
      break;
  }
}

void FetchUnit::continue_lookup(const Lookup& lookup) {
  const bool is_first_cycle = control_.state == State::lookup;
  const bool matched = matching_line_ != nullptr;
  const bool word_arrived = arrival_.words > 0;
  const bool single_arrived =
      word_arrived && (control_.uncached || !cache_->is_cached(control_.cache_address));
  const bool is_cancelled = !lookup.wanted && (is_first_cycle || !control_.has_hit);  // Rule F6.
  const bool starts_refill = word_arrived && !matched && (lookup.wanted || !is_first_cycle);

  // After a branch, the RTL takes the new address's tag but keeps the old one's set. A cache
  // smaller than a page can therefore fill a line that belongs to neither address.
  if (is_first_cycle)
    control_.cache_address = with_tag_and_set(lookup.address, control_.cache_address);
  control_.has_hit = control_.has_hit || (is_first_cycle && matched);
  control_.uncached = control_.uncached || (lookup.wanted && lookup.uncached);

  if (arrival_.error != Exception::none || single_arrived || (is_cancelled && !starts_refill)) {
    control_.state = State::idle;
  } else if (starts_refill) {
    control_.state = State::refill;
    control_.words_left = cache_->geometry().fill_bytes / 4;
    count_refill_words();
  } else if (matched && !lookup.uncached) {
    control_.cache_address = lookup.address;
    control_.uncached = false;
  } else {
    control_.state = State::waiting;
  }
}

void FetchUnit::count_refill_words() {
  const std::uint32_t words =
      std::min(static_cast<std::uint32_t>(arrival_.words), control_.words_left);
  const std::uint32_t offset_mask = cache_->geometry().line_bytes - 1;
  control_.cache_address = (control_.cache_address & ~offset_mask) |
                           ((control_.cache_address + (4 * words)) & offset_mask);
  control_.words_left -= words;
  if (control_.words_left == 0) control_.state = State::idle;
}

}  // namespace sealsim::or1200

#include "protection/schedule/burst_reader.hpp"

#include <bit>
#include <utility>

namespace sealsim::protection {

BurstReader::BurstReader(Datapath& datapath, RegionState& region, Metadata& metadata,
                         const ScheduleRules& rules)
    : datapath_(datapath),
      region_(region),
      plan_(region.plan),
      metadata_(metadata),
      rules_(rules),
      counters_(datapath, region, metadata, counter_zone),
      tags_(datapath, region, metadata, tag_zone),
      stored_(plan_.stride),
      leaf_(leaf_bytes(plan_.shape)) {}

void BurstReader::fetch(AddressRange range, Address start, Cycle at, AccessKind kind) {
  at_ = at;
  counters_.fetch(units_of(range, start), at);
  // Encrypted counters cannot be used until the tree has decrypted them.
  if (plan_.shape.encrypted_nodes) walk_tree_ahead(units_of(range, start));
  fetch_data_and_tags(range, start, kind);
}

void BurstReader::fetch_data_and_tags(AddressRange range, Address start, AccessKind kind) {
  const UnitRun units = units_of(range, start);
  for (std::uint64_t unit = units.first; unit <= units.last; ++unit) region_.materialise_unit(unit);
  const AddressRange stored = plan_.stored_range(range);
  if (stored_.size() < stored.size) stored_.resize(stored.size);
  counters_fetched_ = std::max(at_, datapath_.port.free_at());
  // With several units, metadata go first, so that one unit is checked while the next travels.
  const bool metadata_first = units.first != units.last;
  if (metadata_first && plan_.has_tree()) walk_tree_ahead(units);
  nodes_fetched_ = std::max(at_, datapath_.port.free_at());
  const bool tags_first = metadata_first && !plan_.has_tags_in_ecc();
  if (tags_first) tags_.fetch(units, at_);
  burst_.emplace(datapath_.port, Command::read, kind, stored.base,
                 ByteSpan(stored_.data(), stored.size), at_,
                 plan_.stored_address(start) - stored.base, stored.size - range.size);
  data_issued_ = burst_->issued();
  if (!tags_first) tags_.fetch(units, at_);
  latest_tweak_ = {};
}

void BurstReader::walk_tree_ahead(const UnitRun& units) {
  if (plan_.tree_covers_data) return metadata_.fetch_parent_of_leaf(units.wanted, at_);
  for (std::uint64_t unit = units.wanted; unit <= units.last; ++unit) counters_.confirm(unit);
  for (std::uint64_t unit = units.first; unit < units.wanted; ++unit) counters_.confirm(unit);
}

Checks BurstReader::open(UnitBuffer& segment, Cycle address_known) {
  if (!plan_.has_counters()) return decrypt_and_check(segment, address_known);
  const auto [block, arrived] = counters_.item_of(segment.index);
  read_counters(region_, segment, block);
  Checks checks =
      decrypt_and_check(segment, plan_.zones[counter_zone].is_off_chip() ? arrived : address_known);
  add_counters_verdict(checks, counters_.confirm(segment.index));
  return checks;
}

[[gnu::noinline]] Checks BurstReader::fetch_and_open_any(UnitBuffer& segment, Cycle at,
                                                         ByteView counter_block) {
  const AddressRange range = segment.range();
  if (counter_block.empty()) {
    fetch(range, range.base, at, AccessKind::data);
    return open(segment, at);
  }
  at_ = at;
  read_counters(region_, segment, counter_block);
  fetch_data_and_tags(range, range.base, AccessKind::data);
  return decrypt_and_check(segment, at);
}

Checks BurstReader::decrypt_and_check(UnitBuffer& segment, Cycle counters_arrived) {
  const SchemeShape& shape = plan_.shape;
  Unit& unit = segment.unit;
  const AddressRange ciphertext{plan_.stored_at(segment.index) + unit.offset,
                                unit.plaintext.size() + shape.stored_bytes - shape.unit_bytes};
  unit.ciphertext = {&stored_[ciphertext.base - burst_->request.address], ciphertext.size};
  unit.ciphertext_ready = time_ciphertext(ciphertext, unit.burst_start);
  unit.latest_tweak = &latest_tweak_;
  if (rules_.times_each_word) {
    plaintext_cycles_.resize(unit.ciphertext_ready.words);
    unit.plaintext_cycles = plaintext_cycles_;
  }

  ByteView tag;
  unit.tag_ready = at_;
  if (plan_.inline_tag_bytes != 0) {
    tag = {unit.ciphertext.data() + ciphertext.size, shape.tag_bytes};
    unit.tag_ready = burst_->cycle_of({ciphertext.base, ciphertext.size + tag.size()}) + 1;
  } else if (const Zone& tags = plan_.zones[tag_zone]; tags.exists()) {
    const auto [item, arrived] = tags_.item_of(segment.index);
    tag = item.subspan(tags.slot_of(segment.index) * plan_.tag_stride, shape.tag_bytes);
    unit.tag_ready = plan_.has_tags_in_ecc() ? burst_->cycle_of(ciphertext) + 1 : arrived;
  }

  Checks checks;
  checks.fetched = std::max(unit.ciphertext_ready.last, unit.tag_ready);
  unit.counters_ready = time_counters(
      datapath_, plan_,
      rules_.overlaps ? counters_arrived : std::max(counters_arrived, checks.fetched));
  const Codec::Opened opened = region_.codec.open(unit, tag);

  checks.tag_checked = tag.empty() ? Arrival::at(unit.plaintext_ready.last)
                                   : time_tag_checks(unit, opened.tag_computed);
  finish_checks(segment, opened, checks);
  return checks;
}

[[gnu::noinline]] void BurstReader::finish_checks(const UnitBuffer& segment,
                                                  const Codec::Opened& opened, Checks& checks) {
  const SchemeShape& shape = plan_.shape;
  if (opened.bad_piece) {
    checks.fail("a unit does not match its tag",
                checks.tag_checked.of((*opened.bad_piece + 1) * shape.check_bytes));
    metadata_.forget_tag(segment.index);
  }
  if (shape.cipher_checks) {
    const Cycle compared = segment.unit.plaintext_ready.last + plan_.scheme->compare_cycles;
    checks.tag_checked = Arrival::at(std::max(checks.tag_checked.last, compared));
    if (!opened.cipher_passed) {
      checks.fail("a block does not decrypt to its address and counter", compared);
    }
  }
  if (plan_.tree_covers_data) check_leaf(segment, checks);
  if (!region_.lost_units.empty() && region_.lost_units.contains(segment.index)) {
    if (region_.refused_units.contains(segment.index)) datapath_.port.set_failed(true);
    checks.fail("a unit is out of date, since a failed check kept it from being written",
                checks.done());
  }
}

Arrival BurstReader::time_ciphertext(AddressRange stored, std::size_t burst_start) {
  // A word that streams through is usable in the cycle in which it arrives. One that is buffered is
  // usable in the next.
  const std::uint32_t word_bytes = burst_->request.word_bytes;
  const bool passes_through =
      rules_.streams && rules_.decrypts_by_word &&
      (rules_.release != Release::word_by_word || plan_.shape.check_bytes <= word_bytes);
  const Cycle buffering = passes_through ? 0 : 1;

  // A streamed segment may end within a word that is wider than a block, and wrap around there.
  const std::size_t independent = plan_.shape.independent_bytes;
  const std::size_t block = independent != 0 ? std::min(independent, block_bytes) : block_bytes;
  const std::size_t longest_step =
      rules_.streams ? std::min<std::size_t>(word_bytes, block) : word_bytes;

  // Whole words at an even pace need no list of cycles.
  const Response& response = burst_->response;
  const std::size_t skew = stored.base & (word_bytes - 1);
  if (response.word_offsets.empty() && skew == 0 && longest_step == word_bytes) {
    const Cycle words = words_in(stored, word_bytes);
    const Cycle moved = burst_->words();
    if (words == moved) {
      return {response.first_word + buffering, response.last_word + buffering,
              static_cast<std::size_t>(words), word_bytes};
    }
    if (burst_start == 0 && response.last_word - response.first_word == moved - 1) {
      const Cycle place = burst_->request.word_of(stored.base);
      const Cycle first = response.first_word + place + buffering;
      if (place + words <= moved) {
        return {first, first + words - 1, static_cast<std::size_t>(words), word_bytes};
      }
    }
  }

  // A segment that starts within a bus word is timed in smaller steps, each within one word.
  const std::size_t step = std::size_t{1} << std::countr_zero(skew | longest_step);
  ciphertext_cycles_.clear();
  Cycle latest = 0;
  for (std::size_t done = 0; done < stored.size; done += step) {
    const std::size_t offset = burst_start + done;
    const Address byte = stored.base + (offset < stored.size ? offset : offset - stored.size);
    latest = std::max(latest, burst_->cycle_of(byte) + buffering);
    ciphertext_cycles_.push_back(latest);
  }
  return {ciphertext_cycles_.front(), latest, ciphertext_cycles_.size(), step, ciphertext_cycles_};
}

// An authenticator gives the times of its first and last piece only. For those between, the delay
// after their plaintext is interpolated.
Arrival BurstReader::time_tag_checks(const Unit& unit, Engine::Results computed) {
  const std::size_t piece = plan_.shape.check_bytes;
  const std::size_t whole = plan_.shape.unit_bytes;
  if (piece == whole) return Arrival::at(compared_at(unit, computed.last));
  const Arrival& plaintext = unit.plaintext_ready;
  const Arrival lag{computed.first - plaintext.of(piece), computed.last - plaintext.last,
                    whole / piece, piece};
  check_cycles_.clear();
  for (std::size_t bytes = piece; bytes <= whole; bytes += piece) {
    check_cycles_.push_back(compared_at(unit, plaintext.of(bytes) + lag.of(bytes)));
  }
  return {check_cycles_.front(), check_cycles_.back(), lag.words, piece, check_cycles_};
}

void BurstReader::check_leaf(const UnitBuffer& segment, Checks& checks) {
  const Unit& unit = segment.unit;
  region_.codec.make_leaf(unit, leaf_);
  const Cycle leaf_ready = rules_.overlaps
                               ? std::max(unit.ciphertext_ready.last, unit.counters_ready)
                               : checks.tag_checked.last;
  const Tree::Verdict verdict = metadata_.verify_leaf(segment.index, leaf_, leaf_ready, at_);
  checks.tree_checked = verdict.ready;
  if (!verdict.passed) checks.fail("a unit does not match the tree", verdict.ready);
}

[[gnu::noinline]] void BurstReader::announce(const UnitBuffer& segment, const Checks& checks,
                                             Opening opening) const {
  opening.address = segment.range().base;
  opening.plaintext = segment.unit.plaintext;
  opening.passed = !checks.failed();
  if (rules_.checks) opening.checked = opening.passed ? checks.done() : checks.failed_at;
  for (PlaintextObserver* observer : datapath_.observers) observer->opened(opening);
}

bool BurstReader::admit(const UnitBuffer& segment, const Checks& checks, Purpose purpose,
                        AddressRange overwritten) {
  const bool admitted = !datapath_.port.failed() &&
                        (!checks.failed() || !datapath_.withholds_bad_data(rules_.on_alarm));
  if (datapath_.is_asked_for_openings()) {
    announce(segment, checks,
             {.purpose = purpose,
              .plaintext = {},
              .requested = overwritten,
              .released = admitted ? checks.done() : never});
  }
  if (checks.failed()) {
    datapath_.raise_alarm(checks.failed_at, segment.unit.address, checks.failure, rules_.on_alarm);
  }
  return admitted;
}

}  // namespace sealsim::protection

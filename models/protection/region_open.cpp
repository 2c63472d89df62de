// Opening a unit takes the port for its counters, its data, its tag and then its tree nodes, so
// that the pad is made while the data travel and each hash while the next node does.
#include <algorithm>
#include <cstring>

#include "region_steps.hpp"

namespace sealsim::protection {

Arrival Region::time_ciphertext(const Work& work, const Port::Transfer& data) {
  // A word can flow on in the cycle in which it comes, or leave a buffer in the next.
  const std::uint32_t word_bytes = datapath_.port.word_bytes();
  const bool flows =
      streams_ && (release_ != Release::word_by_word || shape_.check_bytes <= word_bytes);
  const Cycle buffering = flows ? 0 : 1;
  const Address address = plan_.stored_at(work.index);
  const Cycle moved = words_of(work.stored.size(), address);
  const std::size_t skew = address & (word_bytes - 1);
  if (data.word_offsets.empty() && skew == 0) {
    const Cycle words = words_of(shape_.stored_bytes);
    return {data.first_word + buffering, data.word(words - 1, moved) + buffering,
            static_cast<std::size_t>(words), word_bytes};
  }

  // A unit that starts within a word is timed in pieces so small that none spans two.
  const std::size_t piece = std::size_t{1} << std::countr_zero(skew | word_bytes);
  ciphertext_cycles_.clear();
  for (std::size_t at = 0; at < shape_.stored_bytes; at += piece) {
    ciphertext_cycles_.push_back(data.word(words_of(at + 1, address) - 1, moved) + buffering);
  }
  return {ciphertext_cycles_.front(), ciphertext_cycles_.back(), ciphertext_cycles_.size(), piece,
          ciphertext_cycles_};
}

Region::Opened Region::fetch_unit(Work& work, Cycle at, AccessKind kind) {
  Unit& unit = work.unit;
  Opened opened{.data = datapath_.port.transfer(Command::read, kind, plan_.stored_at(work.index),
                                                work.stored, at, unit.burst_start),
                .checked = {}};
  const Port::Transfer& data = opened.data;
  unit.ciphertext_ready = time_ciphertext(work, data);
  if (streams_ || shape_.check_bytes < shape_.unit_bytes) {
    plaintext_cycles_.resize(unit.ciphertext_ready.words);
    unit.plaintext_cycles = plaintext_cycles_;
  }

  unit.tag_ready = plan_.inline_tag_bytes == 0 ? at : data.last_word + 1;
  if (plan_.zones[tag_zone].exists()) {
    Item tags;
    metadata_.fetch(tags, tag_zone, work.index, at);
    std::ranges::copy(tag_in(tags, work.index), work.tag.begin());
    metadata_.confirm(tags, true);
    unit.tag_ready = tags.arrived;
  }
  opened.fetched = std::max(unit.ciphertext_ready.last, unit.tag_ready);
  return opened;
}

// An authenticator times its first and last piece, and those between follow their plaintext alike.
Arrival Region::time_checks(const Unit& unit, Engine::Results signed_at) {
  const auto compared = [&](Cycle cycle) {
    return std::max(cycle, unit.tag_ready) + scheme_.compare_cycles;
  };
  const std::size_t piece = shape_.check_bytes;
  if (piece == shape_.unit_bytes) return Arrival::at(compared(signed_at.last));

  const Arrival& plaintext = unit.plaintext_ready;
  const Arrival lag{signed_at.first - plaintext.of(piece), signed_at.last - plaintext.last,
                    shape_.unit_bytes / piece, piece};
  check_cycles_.clear();
  for (std::size_t bytes = piece; bytes <= shape_.unit_bytes; bytes += piece) {
    check_cycles_.push_back(compared(plaintext.of(bytes) + lag.of(bytes)));
  }
  return {check_cycles_.front(), check_cycles_.back(), lag.words, piece, check_cycles_};
}

void Region::check_tag(Work& work, Opened& opened) {
  Unit& unit = work.unit;
  if (!scheme_.overlap) unit.ciphertext_ready = Arrival::at(unit.plaintext_ready.last);
  std::array<std::uint8_t, max_tag_bytes> buffer;
  const ByteSpan computed(buffer.data(), shape_.tag_bytes);
  opened.checked = time_checks(unit, codec_.authenticator->sign(unit, computed));
  if (std::memcmp(computed.data(), work.tag.data(), computed.size()) == 0) return;

  const std::size_t pieces = opened.checked.words;
  const std::size_t share = computed.size() / pieces;
  for (std::size_t order = 0; order < pieces; ++order) {
    const std::size_t at = ((unit.burst_start / shape_.check_bytes) + order) % pieces * share;
    if (std::memcmp(&computed[at], &work.tag[at], share) != 0) {
      opened.fail("a unit does not match its tag",
                  opened.checked.of((order + 1) * shape_.check_bytes));
    }
  }
}

Region::Opened Region::open(Work& work, Cycle at, Cycle counters_arrived, AccessKind kind) {
  Unit& unit = work.unit;
  Opened opened = fetch_unit(work, at, kind);
  unit.counters_ready = time_counters(scheme_.overlap ? counters_arrived
                                                      : std::max(counters_arrived, opened.fetched));

  const bool cipher_passed = decipher(codec_, work);
  opened.checked = Arrival::at(unit.plaintext_ready.last);
  if (codec_.authenticator) check_tag(work, opened);
  if (shape_.cipher_checks) {
    const Cycle compared = unit.plaintext_ready.last + scheme_.compare_cycles;
    opened.checked = Arrival::at(std::max(opened.checked.last, compared));
    if (!cipher_passed)
      opened.fail("a block does not decrypt to its address and counter", compared);
  }
  if (plan_.tree_covers_data) {
    Leaf leaf;
    const Cycle leaf_ready = scheme_.overlap
                                 ? std::max(unit.ciphertext_ready.last, unit.counters_ready)
                                 : opened.checked.last;
    const Tree::Verdict verdict =
        metadata_.verify_leaf(work.index, make_leaf(work, leaf), leaf_ready, at);
    opened.verified = verdict.ready;
    if (!verdict.passed) opened.fail("a unit does not match the tree", verdict.ready);
  }
  return opened;
}

[[gnu::flatten]] Region::Opened Region::fetch_and_open(Work& work, Cycle at, AccessKind kind) {
  prepare(work.index);
  Item counters;
  counters.arrived = at;
  if (has_counters_) {
    metadata_.fetch(counters, counter_zone, work.index, at);
    read_counters(work, counters.bytes);
  }
  Opened opened = open(work, at, counters.arrived, kind);
  const Tree::Verdict verdict = metadata_.confirm(counters, false);
  if (plan_.has_tree()) opened.verified = std::max(opened.verified, verdict.ready);
  if (!verdict.passed) opened.fail("a unit's counters do not match the tree", verdict.ready);
  return opened;
}

void Region::announce(const Work& work, const Opened& opened, Opening opening) {
  opening.address = work.unit.address;
  opening.plaintext = work.unit.plaintext;
  opening.passed = opened.failure == nullptr;
  if (checks_) opening.checked = opening.passed ? opened.done() : opened.failed_at;
  for (PlaintextObserver* observer : datapath_.observers) observer->opened(opening);
}

}  // namespace sealsim::protection

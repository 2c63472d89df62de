#include "cpu/riscv/generic/fast_path.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/riscv/generic/handler_steps.hpp"

namespace sealsim::riscv {
namespace {

using namespace handler_steps;
using Line = CachePort::Line;

void undecoded(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  if (now >= path.limit) return wait(path, at, now, retired);
  if (!path.decode_cached(*at, now)) return halt(path, at, now, retired, Halt::fetch);
  note_fetch(path, *at, now);
  at->handler(path, at, now, retired);
}

void past_page(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  if (path.has_coupled) path.enter_page(at->pc, retired);
  Decoded& next = path.code.at(at->pc);
  next.handler(path, &next, now, retired);
}

/// Widens `watched` to cover `range`.
void extend(AddressRange& watched, AddressRange range) {
  // An aligned store that touches the range starts in the same doubleword.
  const Address first = align_down(range.base, 8);
  if (watched.size == 0) watched.base = first;
  const Address end = std::max(watched.end(), range.end());
  watched.base = std::min(watched.base, first);
  watched.size = end - watched.base;
}

}  // namespace

FastPath::FastPath(unsigned width, Extensions present, const Pipeline& shape,
                   Privileged& privileged, ProcessorCore& owner, CoupledMemories& memories)
    : float_status(privileged.float_status()),
      core(owner),
      xlen(width),
      extensions(present),
      address_mask(mask_of(width)),
      pipeline(shape),
      predictor(shape),
      pmp(privileged, width, shape.pmp),
      fetch_cache(owner.fetch_route.cache),
      fetch_lines(fetch_cache != nullptr ? fetch_cache->lines().data() : nullptr),
      data_cache(owner.data_route.cache),
      line_shift(data_cache != nullptr
                     ? static_cast<unsigned>(std::countr_zero(data_cache->geometry().line_bytes))
                     : 3),
      line_mask((Address{1} << line_shift) - 1),
      coupled(memories),
      has_coupled(!memories.all().empty()),
      no_line{.ready = never},
      code(fetch_cache, address_mask, {undecoded, past_page}) {
  hints.fill(&no_line);
  if (data_cache != nullptr && !data_cache->geometry().write_back) watched = {0, ~Address{0}};
  for (const CoupledMemory& memory : coupled.all()) {
    memory.port->on_watched_write([this, base = memory.range.base](Address offset) {
      code.forget(AddressRange{base + offset, CoupledPort::block_bytes});
      if (on_coupled_code_change) on_coupled_code_change(base + offset);
    });
  }
  if (data_cache == nullptr || !has_coupled) return;
  // A prefetcher may bring a copy of tightly coupled bytes into the cache, which must not be used.
  data_cache->on_line_change([this](const Line& line) {
    if (coupled.find(line.base) != nullptr) hint_for(line.base) = &no_line;
  });
}

void FastPath::proceed(Address pc, Cycle from, Cycle until, UntilJump jump) {
  // Bounds the stack in a build that does not turn the handlers' last calls into jumps.
  constexpr Cycle longest = 512;
  limit = std::min(until, from + longest);
  until_jump = jump;
  if (has_coupled) {
    fetch_source = coupled.find(pc);
    entered_at = retired;
  }
  Decoded& first = code.at(pc);
  if (core.account.profile.is_on()) [[unlikely]] {
    // An instruction makes two events at most.
    static_assert(2 * longest <= ProfileStream::longest_run);
    core.account.profile.make_room();
    unreported = {&first, from, retired, 0};
  }
  note_fetch(*this, first, from);
  first.handler(*this, &first, from, retired);
}

void FastPath::enter_page(Address pc, std::uint64_t issued) {
  const std::uint64_t fetched = issued - std::exchange(entered_at, issued);
  if (CoupledMemory* const left = std::exchange(fetch_source, coupled.find(pc))) {
    left->counts.fetches += fetched;
    coupled_fetches += fetched;
  }
}

void FastPath::decode_word(Decoded& entry, std::uint32_t word) const {
  // After an eviction, the same word nearly always comes back.
  if (std::exchange(entry.word, word) != word) entry.instruction = decode(word, xlen, extensions);
  entry.handler = handler_of(*this, entry, 0);
}

std::uint32_t FastPath::depend_on(Halfword half, Address address) {
  if (half.line != nullptr) return code.depend_on(*half.line);
  const CoupledMemory& memory = *coupled.find(address);
  memory.port->watch(address - memory.range.base);
  return Decoded::untracked;
}

// Code that does not fit the cache comes here for each instruction after each miss.
[[gnu::noinline, gnu::flatten]] bool FastPath::decode_cached(Decoded& entry, Cycle cycle) {
  const Halfword first = halfword_at(entry.pc, cycle);
  if (first.bytes == nullptr) return false;
  std::uint32_t word = low_unsigned(loaded_value(Op::lhu, first.bytes));
  Halfword last = first;
  if (length_of(word) == 4) {
    last = halfword_after(first, entry.pc, cycle);
    if (last.bytes == nullptr) return false;
    word |= low_unsigned(loaded_value(Op::lhu, last.bytes)) << 16U;
  }
  std::array lines{depend_on(first, entry.pc), Decoded::untracked};
  if (length_of(word) == 4 && (last.line == nullptr || last.line != first.line))
    lines[1] = depend_on(last, (entry.pc + 2) & address_mask);
  decode_word(entry, word);
  if (first.line == nullptr && last.line == nullptr) return true;

  const bool unified = fetch_cache == data_cache;
  if (unified) extend(watched, {entry.pc, length_of(word)});
  if (fetch_cache->geometry().tracks_use) {
    const Address line_bytes = fetch_cache->geometry().line_bytes;
    const Address offset = entry.pc & (line_bytes - 1);
    const bool straddles = offset + length_of(word) > line_bytes;
    entry.line = lines[0];
    if (straddles) (&entry)[1].line = lines[1];
    if (straddles || unified || offset == 0)
      entry.handler = handler_of(*this, entry, straddles ? 2 : 1);
  }
  return true;
}

// The checks then stay, since decoding all code again at each change of mode would cost more.
void FastPath::note_privileged_change() {
  if (!pmp.refresh() || checks_pmp || !pmp.has_effect()) return;
  checks_pmp = true;
  code.forget_all();
}

void FastPath::watch(AddressRange range) {
  extend(watched, range);
  extend(watched_by_hart, range);
}

}  // namespace sealsim::riscv

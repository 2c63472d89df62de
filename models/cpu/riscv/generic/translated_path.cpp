#include "cpu/riscv/generic/translated_path.hpp"

#include <bit>

namespace sealsim::riscv {
namespace {

translate::CoreLayout layout_of(FastPath& path) {
  translate::GuestMemory data{.address_bits = path.xlen, .cache = path.data_cache};
  for (const CoupledMemory& memory : path.coupled.all()) {
    const translate::FlatMemory::StoreGuard guard{memory.port->watched_blocks(),
                                                  std::countr_zero(CoupledPort::block_bytes), 1};
    data.flat.push_back(
        {memory.range, memory.port->bytes(), guard, tallied::of_coupled(data.flat.size())});
  }
  data.backups = &path.core.line_backups;
  if (path.watched_by_hart.size != 0) data.watched_in_flat = &path.watched_by_hart;
  // With a unified cache, the range grows as code is decoded.
  if (path.watched.size != 0 || path.fetch_cache == path.data_cache)
    data.watched_in_cache = &path.watched;
  return {path.regs.data(), data, path.fetch_cache, &path.core.jumps, &path.core.account.profile};
}

}  // namespace

TranslatedPath::TranslatedPath(FastPath& path)
    : path_(path),
      fits_in_tally_(path.coupled.all().size() <= tallied::most_coupled),
      translator_(layout_of(path), [this](translate::Position start) {
        return BlockWriter({path_, states_, translator_.lines(), coupled_code_, now_}, start)
            .write();
      }) {
  path.on_coupled_code_change = [this](Address address) {
    if (!coupled_code_.contains(address / CoupledPort::block_bytes)) return;
    coupled_code_.clear();
    translator_.forget_all();
  };
}

[[gnu::noinline]] std::uint64_t TranslatedPath::count_coupled(const translate::Tally& tally) {
  FastPath::Counts& counts = path_.counts;
  std::uint64_t all_fetches = 0;
  std::size_t index = 0;
  for (CoupledMemory& memory : path_.coupled.all()) {
    const std::size_t first = tallied::of_coupled(index++);
    const std::uint64_t loads = tally[first];
    const std::uint64_t stores = tally[first + 1];
    const std::uint64_t fetches = tally[first + 2];
    memory.counts.loads += loads;
    memory.counts.stores += stores;
    memory.counts.fetches += fetches;
    counts.coupled_loads += loads;
    counts.coupled_stores += stores;
    counts.load_hits -= loads;
    counts.store_hits -= stores;
    all_fetches += fetches;
  }
  return all_fetches;
}

void TranslatedPath::note_store(Address address) {
  CachePort* const cache = path_.fetch_cache;
  if (cache == nullptr || cache != path_.data_cache) return;
  if (CachePort::Line* const line = cache->probe(address)) {
    path_.code.forget(*line);
    translator_.lines().note_change(*line);
  }
}

}  // namespace sealsim::riscv

#include "cpu/riscv/generic/memory_port.hpp"

#include <algorithm>
#include <utility>

namespace sealsim::riscv {

namespace {

/// Quicker than a call of memcpy, for the sizes of nearly all loads and stores.
[[gnu::always_inline]] inline void copy_small(std::uint8_t* to, const std::uint8_t* from,
                                              std::size_t size) {
  if (size == 4) {
    std::memcpy(to, from, 4);
  } else if (size == 1) {
    *to = *from;
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

template <class Transfer>
[[gnu::always_inline]] inline Response MemoryPort::transfer(Cycle at, Transfer send) {
  const bool is_in_run = time_.reach(at);
  Response response = is_in_run ? send() : Response{Status::bus_error, at, at};
  if (is_in_run) {
    time_.look_ahead();
    const Waits& waits = waits_ = response.waits;
    has_waits_ = (waits.bus | waits.cipher | waits.counter | waits.tag | waits.tree) != 0;
  }
  return response;
}

[[gnu::noinline, gnu::flatten]] Status MemoryPort::pass(const Request& request, Stall cause) {
  const Response response = transfer(request.at, [&] { return route_.pass(request); });
  stall_until(response.last_word + (cause == Stall::fetch ? 1 : 0), cause);
  return response.status;
}

Status MemoryPort::fetch_missing(Address address, std::span<std::uint8_t, 2> half,
                                 Privilege privilege) {
  if (const CoupledMemory* memory = coupled_.find(address)) {
    memory->access({.address = address, .data = half});
    return Status::ok;
  }
  if (!route_.is_cached(address)) return fetch_uncached(address, half, privilege);

  // Its read is counted when the instruction issues, since that may take two fetches.
  ++route_.counts.read_misses;
  if (profile_.is_on()) profile_.fetch_miss(profile_.site.pc);
  CachePort& cache = *route_.cache;
  const Cycle now = time_.now();
  const Response response =
      transfer(now, [&] { return cache.fill(address, now, AccessKind::fetch, privilege); });
  if (response.ok()) {
    fetch_from(*cache.probe(address), address, half);
  } else {
    stall_until(response.last_word + 1, Stall::fetch);
  }
  return response.status;
}

Status MemoryPort::fetch_uncached(Address address, std::span<std::uint8_t, 2> half,
                                  Privilege privilege) {
  if (std::exchange(kept_half_, CachePort::no_line) != address) {
    const Status status = pass({.address = align_down(address, 4),
                                .data = fetched_,
                                .at = time_.now(),
                                .kind = AccessKind::fetch,
                                .privilege = privilege},
                               Stall::fetch);
    if (status != Status::ok) return status;
    if (address % 4 == 0) kept_half_ = address + 2;
  }
  std::copy_n(&fetched_[address % 4], 2, half.begin());
  return Status::ok;
}

Status MemoryPort::access(Command command, Address address, std::span<std::uint8_t> data,
                          Privilege privilege) {
  if (CoupledMemory* memory = coupled_.find(address)) {
    ++(command == Command::read ? memory->counts.loads : memory->counts.stores);
    memory->access({.command = command, .address = address, .data = data});
    return Status::ok;
  }
  return access_beyond_coupled(command, address, data, privilege);
}

Status MemoryPort::pass_data(Command command, Address address, std::span<std::uint8_t> data,
                             Privilege privilege) {
  return pass({.command = command,
               .address = address,
               .data = data,
               .at = time_.now() + 1,
               .privilege = privilege},
              Stall::data);
}

Status MemoryPort::access_beyond_coupled(Command command, Address address,
                                         std::span<std::uint8_t> data, Privilege privilege) {
  if (profile_.is_on()) [[unlikely]] {
    profile_.site.data = address;
    if (route_.misses(address)) profile_.data_miss(profile_.site, command);
  }
  auto [action, line] = route_.look_up(command, address);
  const bool passes = action == CacheLookup::Action::pass;
  if (passes && line == nullptr) return pass_data(command, address, data, privilege);

  CachePort& cache = *route_.cache;
  const bool is_read = command == Command::read;
  Cycle arrival = 0;
  if (line != nullptr) {
    arrival = line->ready;
  } else {
    const Cycle at = time_.now() + 1;
    const Response response =
        transfer(at, [&] { return cache.fill(address, at, AccessKind::data, privilege); });
    if (!response.ok()) {
      stall_until(response.last_word, Stall::data);
      return response.status;
    }
    line = cache.probe(address);
    // The burst starts with the wanted 32-bit word, so a load need not wait for the rest.
    arrival = is_read ? response.first_word : line->ready;
    if (is_read && (address % 4) + data.size() > 4)
      arrival = response.word(1, cache.geometry().fill_bytes / 4);
  }
  stall_until(arrival, Stall::data);

  std::uint8_t* const held = line->bytes + (address - line->base);
  if (is_read) {
    copy_small(data.data(), held, data.size());
    return Status::ok;
  }
  if (!passes) {
    line->dirty = true;
  } else if (const Status status = pass_data(command, address, data, privilege);
             status != Status::ok) {
    return status;
  }
  copy_small(held, data.data(), data.size());
  return Status::ok;
}

Status MemoryPort::maintain(CachePort::Maintenance operation, CachePort::Line& line) {
  if (!line.dirty || operation == CachePort::Maintenance::invalidate) {
    route_.cache->maintain(operation, line, time_.now());
    return Status::ok;
  }
  const Cycle at = std::max(time_.now(), line.ready) + 1;
  const Response response =
      transfer(at, [&] { return *route_.cache->maintain(operation, line, at); });
  stall_until(response.last_word, Stall::data);
  return response.status;
}

Status MemoryPort::maintain(CachePort::Maintenance operation, Address address) {
  profile_.site.data = address;
  CachePort::Line* line = route_.cache != nullptr ? route_.cache->probe(address) : nullptr;
  return line != nullptr ? maintain(operation, *line) : Status::ok;
}

Status MemoryPort::maintain_all(CachePort::Maintenance operation) {
  if (route_.cache == nullptr) return Status::ok;
  profile_.site.data.reset();
  for (CachePort::Line& line : route_.cache->lines()) {
    if (const Status status = maintain(operation, line); status != Status::ok) return status;
  }
  return Status::ok;
}

}  // namespace sealsim::riscv

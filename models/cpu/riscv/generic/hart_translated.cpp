// Alternates between translated blocks and their misses. A study of memory protection has many of
// those, so the common ones are served here, without the way back through step().
#include "cpu/riscv/generic/hart.hpp"

namespace sealsim::riscv {

[[gnu::flatten]] void Hart::issue_translated(Cycle limit) {
  using enum translate::Reason;
  do {
    if (profile_.is_on()) [[unlikely]]
      profile_.begin(pc_, fast_.stack_pointer());
    const translate::Stop& stop = translated_->run(pc_, time_.now(), limit);
    if (stop.now != time_.now()) charge_translated(stop);
    if (stop.reason == access) {
      if (!serve_access()) return;
    } else if (stop.reason == unusual) {
      return issue_until(stop.now + 1);
    } else if (stop.reason == out_of_time) {
      // Running ahead from here spares it from interpreting the block that did not fit.
      if (limit == time_.horizon() && core_.run_ahead.try_from(stop.now, never)) return;
      return issue_until(limit);
    } else if (fast_.has_code(pc_, stop.now)) {
      return issue_until(limit, FastPath::UntilJump::yes);
    } else {
      if (!fetch()) return;
    }
    limit = std::min({limit, time_.horizon(), next_event()});
  } while (limit - time_.now() >= TranslatedPath::shortest_run);
}

// Blocks end before the horizon, so the order of their cycles does not matter.
void Hart::charge_translated(const translate::Stop& stop) {
  const Cycle retired = stop.tally[tallied::retired];
  const Cycle bubbles = stop.tally[tallied::bubbles];
  fast_.retired += static_cast<std::uint64_t>(retired);
  core_.count_retired(static_cast<std::uint64_t>(retired));
  core_.cpi_stack.add(Stall::branch, bubbles);
  core_.cpi_stack.add(Stall::execute, stop.now - time_.now() - retired - bubbles);
  core_.fetch_route.counts.reads +=
      static_cast<std::uint64_t>(retired) - translated_->count_events(stop.tally);
  time_.skip_to(stop.now);
  pc_ = stop.at.pc;
}

[[gnu::flatten]] void Hart::serve_due_access() {
  access_due_at_ = -1;
  serve_access();
}

inline bool Hart::serve_access() {
  const Decoded& entry = fast_.decoded_at(pc_, time_.now());
  const Instruction in = entry.instruction;
  const Address address = fast_.address_of(in);
  const unsigned size = access_bytes(in.op);
  const bool is_plain = (address & (size - 1)) == 0 && !to_host_.has_registers() &&
                        !(is_store(in.op) && fast_.watched.contains(address));
  if (!is_plain || fast_.has_coupled || fast_.data_cache == nullptr || is_float_access(in.op)) {
    issue_until(time_.now() + 1);
    return false;
  }

  const unsigned length = length_of(entry.word);
  ++core_.fetch_route.counts.reads;
  profile_.site = {pc_, fast_.stack_pointer()};
  const auto access = [&](Command command, std::span<std::uint8_t> bytes,
                          Exception fault) -> Outcome {
    const Status status =
        data_.access_beyond_coupled(command, address, bytes, privileged_.data_privilege());
    if (status == Status::ok) return std::nullopt;
    return trap_for(status, fault, address);
  };
  if (const Outcome trap = transfer_register(in, access)) {
    take(*trap);
    return false;
  }
  return count_retirement(in.op, length);
}

}  // namespace sealsim::riscv

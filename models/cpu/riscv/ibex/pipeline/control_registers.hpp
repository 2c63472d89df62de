// Ibex's control and status registers: the common privileged state, cut down to what Ibex has, and
// its own counters, non-maskable interrupt and cpuctrlsts.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cpu/riscv/ibex/pipeline/events.hpp"
#include "cpu/riscv/ibex/pipeline/options.hpp"
#include "cpu/riscv/isa/csr.hpp"
#include "cpu/riscv/isa/pmp.hpp"
#include "cpu/riscv/isa/privileged.hpp"

namespace sealsim::riscv::ibex {

/// The interrupt line, and the cause, of the non-maskable interrupt.
inline constexpr unsigned nmi_line = 31;

class ControlRegisters {
 public:
  static constexpr unsigned most_event_counters = 10;

  /// The counters follow `counts`.
  ControlRegisters(const Options& options, const EventCounts& counts);

  /// Nothing if the access is illegal. `cycle` is what has happened so far in this cycle.
  [[nodiscard]] std::optional<std::uint32_t> read(unsigned number, bool writes, Events cycle) const;
  /// For a debugger, whatever the mode.
  [[nodiscard]] std::optional<std::uint32_t> peek(unsigned number) const {
    return csr::is_counter(number) ? read_counter(number, {}) : read_non_counter(number);
  }
  /// Call it once the events of `cycle` are counted.
  void write(unsigned number, std::uint32_t value, Events cycle);
  static bool write_flushes(unsigned number);
  static bool is_instruction_counter(unsigned number);

  [[nodiscard]] Privilege mode() const { return privileged_.mode(); }
  [[nodiscard]] Privilege data_privilege() const { return privileged_.data_privilege(); }
  /// For mret and wfi.
  [[nodiscard]] bool allows(Op op) const;
  [[nodiscard]] bool cache_enabled() const { return (cpu_control_ & cache_enable) != 0; }
  [[nodiscard]] const Pmp& pmp() const { return pmp_; }

  void set_lines(std::uint32_t levels);
  /// Whether an interrupt would end a sleep, which it does even if it cannot be taken.
  [[nodiscard]] bool has_wake_up() const { return nmi_is_raised_ || privileged_.has_interrupt(); }
  /// The interrupt to take now, if any.
  [[nodiscard]] std::optional<Trap> interrupt() const {
    return has_wake_up() && !in_nmi_handler_ ? first_unmasked() : std::nullopt;
  }

  /// Nothing if there is no trap vector yet.
  [[nodiscard]] std::optional<Address> handler_of(const Trap& trap) const {
    return privileged_.handler_of(trap);
  }
  void enter(const Trap& trap, std::uint32_t pc);
  /// Executes mret, and returns where to resume.
  std::uint32_t leave();

 private:
  static constexpr std::uint32_t cache_enable = 1, exception_seen = 0x40, double_fault = 0x80;
  static constexpr unsigned first_event_counter = 3;

  /// What the latest trap overwrote, which a return from the NMI's handler puts back.
  struct Overwritten {
    std::uint32_t status = 0;
    std::uint32_t pc = 0;
    std::uint32_t cause = 0;
  };

  /// One of those that Privileged keeps for every RISC-V core.
  [[nodiscard]] std::uint32_t read_standard(unsigned number) const;
  [[nodiscard]] std::optional<std::uint32_t> read_non_counter(unsigned number) const;
  [[nodiscard]] std::optional<Trap> first_unmasked() const;
  [[nodiscard]] bool has_counter(unsigned index) const { return (counters_ >> index & 1U) != 0; }
  [[nodiscard]] bool is_counting(unsigned index) const { return (inhibited_ >> index & 1U) == 0; }
  [[nodiscard]] std::uint64_t counter(unsigned index) const;
  void set_counter(unsigned index, std::uint64_t value);
  [[nodiscard]] std::optional<std::uint32_t> read_counter(unsigned number, Events cycle) const;
  void write_counter(unsigned number, std::uint32_t value, Events cycle);
  void inhibit(std::uint32_t counters);

  const EventCounts& counts_;
  bool has_cache_;
  std::uint32_t hart_id_;
  std::uint32_t counters_;  ///< A bit for each counter that exists.
  Privileged privileged_;
  Pmp pmp_;
  std::uint32_t cpu_control_;
  std::uint32_t inhibited_ = 0;
  std::uint32_t user_counters_ = 0;
  /// A counter is this, plus the count of its event unless it is inhibited.
  std::array<std::uint64_t, first_event_counter + most_event_counters> counter_bases_{};
  bool nmi_is_raised_ = false;
  bool in_nmi_handler_ = false;
  Overwritten overwritten_;
};

}  // namespace sealsim::riscv::ibex

// The special-purpose registers (SPRs), with the timer, the interrupt controller and the TLBs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "cpu/or1200/isa/exception.hpp"
#include "cpu/or1200/isa/mode.hpp"
#include "cpu/or1200/isa/semantics.hpp"
#include "cpu/or1200/units/interrupt_controller.hpp"
#include "cpu/or1200/units/tick_timer.hpp"
#include "cpu/or1200/units/tlb.hpp"
#include "sealsim/cache_port.hpp"

namespace sealsim::or1200 {

enum class SprGroup : std::uint8_t {
  system = 0,
  data_mmu = 1,
  fetch_mmu = 2,
  data_cache = 3,
  fetch_cache = 4,
  accumulator = 5,
  interrupts = 9,
  timer = 10,
};

struct Spr {
  SprGroup group = SprGroup::system;
  std::uint32_t index = 0;

  /// The register that an l.mfspr or l.mtspr names.
  static Spr of(const Instruction& in, const Registers& regs) {
    const std::uint32_t number = regs.gpr[in.a] | in.immediate;
    return {static_cast<SprGroup>((number >> 11U) % 32), number % 2048};
  }
};

class SystemRegisters {
 public:
  /// What the configuration registers describe. Either cache may be null.
  struct Units {
    const CachePort* fetch_cache;
    const CachePort* data_cache;
    bool mac;
  };

  SystemRegisters(Registers& regs, const Units& units) : regs_(regs), units_(units) {}

  /// Registers that the OR1200 lacks read as zero and ignore writes.
  [[nodiscard]] std::uint32_t read(Spr spr, std::uint32_t pc, Cycle now);
  /// The value shows from the cycle after `now`.
  void write(Spr spr, std::uint32_t value, Cycle now);

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] std::uint32_t return_address() const { return epcr_; }
  [[nodiscard]] std::uint32_t saved_status() const { return esr_; }

  /// Fills EPCR and ESR, and EEAR if the exception has an address.
  void save_context(Exception exception, std::uint32_t return_address, std::uint32_t address);
  void enter_handler(bool from_delay_slot, Cycle now);
  void leave_handler(Cycle now) { write_status(esr_, now); }

  /// The interrupt that an instruction retiring in this cycle would be followed by.
  [[nodiscard]] Exception pending_interrupt(Cycle now);
  /// None is pending before this cycle, unless a register is written or a line is set.
  [[nodiscard]] Cycle next_interrupt() const {
    return std::min(std::max(interrupts_from_, controller_.next_change()),
                    std::max(ticks_from_, timer_.interrupt_at()));
  }
  /// When the line of an interrupt that is being taken rose. Each rise is given only once.
  std::optional<Cycle> claim_rise(Exception exception) {
    if (exception == Exception::tick) return timer_.claim_rise();
    return exception == Exception::interrupt ? controller_.claim_rise() : std::nullopt;
  }

  [[nodiscard]] const Tlb& fetch_tlb() const { return fetch_tlb_; }
  [[nodiscard]] const Tlb& data_tlb() const { return data_tlb_; }
  [[nodiscard]] InterruptController& interrupt_controller() { return controller_; }

 private:
  [[nodiscard]] std::uint32_t read_status() const;
  void write_status(std::uint32_t value, Cycle now);
  [[nodiscard]] std::uint32_t read_system(std::uint32_t index, std::uint32_t pc) const;
  void write_system(std::uint32_t index, std::uint32_t value, Cycle now);

  Registers& regs_;
  Units units_;
  Mode mode_;
  std::uint32_t epcr_ = 0;
  std::uint32_t eear_ = 0;
  std::uint32_t esr_ = Mode{}.bits;
  /// The first cycle in which each kind of interrupt can be taken; `never` while it is disabled.
  Cycle ticks_from_ = never;
  Cycle interrupts_from_ = never;
  TickTimer timer_;
  InterruptController controller_;
  Tlb fetch_tlb_{Tlb::supervisor_execute | Tlb::user_execute};
  Tlb data_tlb_{Tlb::user_read | Tlb::user_write | Tlb::supervisor_read | Tlb::supervisor_write};
};

}  // namespace sealsim::or1200

#include "cpu/or1200/units/system_registers.hpp"

#include <algorithm>
#include <bit>

#include "cpu/or1200/pipeline/timing_rules.hpp"

namespace sealsim::or1200 {
namespace {

enum SystemIndex : std::uint16_t {
  version = 0,
  units_present = 1,
  cpu_configuration = 2,
  data_mmu_configuration = 3,
  fetch_mmu_configuration = 4,
  data_cache_configuration = 5,
  fetch_cache_configuration = 6,
  next_pc = 16,
  status = 17,
  previous_pc = 18,
  exception_pc = 32,
  exception_address = 48,
  exception_status = 64,
  first_gpr = 1024,
};

constexpr std::uint32_t bit(unsigned position, bool value = true) {
  return (value ? 1U : 0U) << position;
}

/// The fields that ICCFGR and DCCFGR share: ways, sets, line size, and the operations on offer.
std::uint32_t describe(const CachePort::Geometry& geometry) {
  const auto log2 = [](std::uint32_t value) {
    return static_cast<std::uint32_t>(std::countr_zero(value));
  };
  // The register knows lines of 16 and 32 bytes only. Others are given as the nearer of those,
  // with as many sets as make a loop over them reach every line.
  const std::uint32_t line = geometry.line_bytes >= 32 ? 32 : 16;
  const std::uint32_t sets = std::max(geometry.sets * geometry.line_bytes / line, 1U);
  return std::min(log2(geometry.ways), 7U) | (std::min(log2(sets), 15U) << 3U) |
         bit(7, line == 32) | bit(9) | bit(10) | bit(13);
}

}  // namespace

std::uint32_t SystemRegisters::read(Spr spr, std::uint32_t pc, Cycle now) {
  const bool odd = spr.index % 2 != 0;
  switch (spr.group) {
    case SprGroup::system:
      return read_system(spr.index, pc);
    case SprGroup::data_mmu:
      return data_tlb_.read(spr.index);
    case SprGroup::fetch_mmu:
      return fetch_tlb_.read(spr.index);
    case SprGroup::accumulator:
      return static_cast<std::uint32_t>(odd ? regs_.accumulator : regs_.accumulator >> 32);
    case SprGroup::interrupts:
      return spr.index % 4 == 0 ? controller_.read_mask() : controller_.read_status(now);
    case SprGroup::timer:
      return odd ? timer_.read_count(now) : timer_.read_mode(now);
    default:
      return 0;
  }
}

void SystemRegisters::write(Spr spr, std::uint32_t value, Cycle now) {
  const bool odd = spr.index % 2 != 0;
  switch (spr.group) {
    case SprGroup::system:
      write_system(spr.index, value, now);
      break;
    case SprGroup::data_mmu:
      data_tlb_.write(spr.index, value);
      break;
    case SprGroup::fetch_mmu:
      fetch_tlb_.write(spr.index, value);
      break;
    case SprGroup::accumulator: {
      if (!units_.mac) break;
      const auto old = static_cast<std::uint64_t>(regs_.accumulator);
      const std::uint64_t high = odd ? old >> 32U : value;
      const std::uint32_t low = odd ? value : static_cast<std::uint32_t>(old);
      regs_.accumulator = static_cast<std::int64_t>((high << 32U) | low);
      break;
    }
    case SprGroup::interrupts:
      if (spr.index % 4 == 0) controller_.write_mask(value, now);
      if (spr.index % 4 == 2) controller_.write_status(value, now);
      break;
    case SprGroup::timer:
      if (odd) {
        timer_.write_count(value, now);
      } else {
        timer_.write_mode(value, now);
      }
      break;
    default:
      break;
  }
}

void SystemRegisters::save_context(Exception exception, std::uint32_t return_address,
                                   std::uint32_t address) {
  epcr_ = return_address;
  esr_ = read_status();
  if (has_address(exception)) eear_ = address;
}

void SystemRegisters::enter_handler(bool from_delay_slot, Cycle now) {
  constexpr std::uint32_t cleared = Mode::tick_enabled | Mode::interrupts_enabled | Mode::data_mmu |
                                    Mode::fetch_mmu | Mode::overflow_traps | Mode::in_delay_slot;
  const std::uint32_t set =
      Mode::supervisor | Mode::in_exception | (from_delay_slot ? Mode::in_delay_slot : 0);
  write_status((read_status() & ~cleared) | set, now);
}

Exception SystemRegisters::pending_interrupt(Cycle now) {
  if (now >= interrupts_from_ && controller_.is_requesting(now)) return Exception::interrupt;
  if (now >= ticks_from_ && now >= timer_.interrupt_at()) return Exception::tick;
  return Exception::none;
}

std::uint32_t SystemRegisters::read_status() const {
  return mode_.bits | (regs_.flag ? Mode::flag : 0) | (regs_.carry ? Mode::carry : 0) |
         (regs_.overflow ? Mode::overflow : 0);
}

void SystemRegisters::write_status(std::uint32_t value, Cycle now) {
  const Mode written{(value & Mode::implemented) | Mode::fixed_one};
  regs_.flag = written.has(Mode::flag);
  regs_.carry = written.has(Mode::carry);
  regs_.overflow = written.has(Mode::overflow);
  mode_.bits = written.bits & ~(Mode::flag | Mode::carry | Mode::overflow);

  const auto enabled_from = [&](std::uint32_t enable, Cycle so_far) {
    return mode_.has(enable) ? std::min(so_far, now + interrupt_enable_delay) : never;
  };
  ticks_from_ = enabled_from(Mode::tick_enabled, ticks_from_);
  interrupts_from_ = enabled_from(Mode::interrupts_enabled, interrupts_from_);
}

std::uint32_t SystemRegisters::read_system(std::uint32_t index, std::uint32_t pc) const {
  if (index - first_gpr < regs_.gpr.size()) return regs_.gpr[index - first_gpr];
  switch (index) {
    case version:
      return 0x1300'0008;
    case units_present:  // Itself, the caches, both MMUs, the MAC unit, the PIC and the timer.
      return bit(0) | bit(1, units_.data_cache != nullptr) | bit(2, units_.fetch_cache != nullptr) |
             bit(3) | bit(4) | bit(5, units_.mac) | bit(9) | bit(10);
    case cpu_configuration:
      return bit(5);  // ORBIS32 and nothing else.
    case data_mmu_configuration:
    case fetch_mmu_configuration:
      return 6U << 2U;  // One way of 64 sets.
    case data_cache_configuration: {
      if (units_.data_cache == nullptr) return 0;
      const bool write_back = units_.data_cache->geometry().write_back;
      return describe(units_.data_cache->geometry()) | bit(8, write_back) | bit(14, write_back);
    }
    case fetch_cache_configuration:
      return units_.fetch_cache == nullptr ? 0 : describe(units_.fetch_cache->geometry());
    case next_pc:
      return pc;
    case status:
      return read_status();
    case previous_pc:
      return pc - 4;
    case exception_pc:
      return epcr_;
    case exception_address:
      return eear_;
    case exception_status:
      return esr_;
    default:
      return 0;
  }
}

void SystemRegisters::write_system(std::uint32_t index, std::uint32_t value, Cycle now) {
  if (index - first_gpr < regs_.gpr.size()) regs_.gpr[index - first_gpr] = value;
  switch (index) {
    case status:
      write_status(value, now);
      break;
    case exception_pc:
      epcr_ = value;
      break;
    case exception_address:
      eear_ = value;
      break;
    case exception_status:
      esr_ = (value & Mode::implemented) | Mode::fixed_one;
      break;
    default:
      break;
  }
}

}  // namespace sealsim::or1200

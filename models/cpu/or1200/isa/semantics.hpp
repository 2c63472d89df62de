// What instructions compute, with no notion of time. Each function takes the operation apart from
// the instruction, so that a caller who knows it at compile time gets that case alone.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "cpu/or1200/isa/instruction.hpp"

namespace sealsim::or1200 {

struct Registers {
  std::array<std::uint32_t, 32> gpr{};  ///< As in the OR1200, r0 is zero only by convention.
  bool flag = false;
  bool carry = false;
  bool overflow = false;
  std::int64_t accumulator = 0;

  friend bool operator==(const Registers&, const Registers&) = default;
};

inline constexpr unsigned stack_pointer_register = 1;
inline constexpr unsigned link_register = 9;

namespace alu {

constexpr std::int32_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }

template <class Narrow>
constexpr std::uint32_t extend(std::uint32_t value) {
  return static_cast<std::uint32_t>(std::int32_t{static_cast<Narrow>(value)});
}

inline std::uint32_t add(Registers& regs, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t sum = a + b;
  regs.carry = sum < a;
  regs.overflow = as_signed((a ^ sum) & (b ^ sum)) < 0;
  return sum;
}

inline std::uint32_t add_with_carry(Registers& regs, std::uint32_t a, std::uint32_t b) {
  const std::uint64_t wide = std::uint64_t{a} + b + (regs.carry ? 1 : 0);
  const auto sum = static_cast<std::uint32_t>(wide);
  regs.carry = wide != sum;
  regs.overflow = as_signed((a ^ sum) & (b ^ sum)) < 0;
  return sum;
}

inline std::uint32_t subtract(Registers& regs, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t difference = a - b;
  regs.carry = a < b;
  regs.overflow = as_signed((a ^ b) & (a ^ difference)) < 0;
  return difference;
}

constexpr std::int64_t wide_product(std::uint32_t a, std::uint32_t b) {
  return std::int64_t{as_signed(a)} * as_signed(b);
}

inline std::uint32_t multiply(Registers& regs, std::uint32_t a, std::uint32_t b) {
  const std::int64_t product = wide_product(a, b);
  regs.overflow = product != static_cast<std::int32_t>(product);
  return static_cast<std::uint32_t>(product);
}

// The manual reports an unsigned overflow in CY and the OR1200 in OV, so these two set both.
inline std::uint32_t multiply_unsigned(Registers& regs, std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  regs.carry = regs.overflow = __builtin_mul_overflow(a, b, &product);
  return product;
}

inline std::uint32_t divide_unsigned(Registers& regs, std::uint32_t a, std::uint32_t b) {
  regs.carry = regs.overflow = b == 0;
  return b == 0 ? 0 : a / b;
}

inline std::uint32_t divide(Registers& regs, std::uint32_t a, std::uint32_t b) {
  const bool too_large = as_signed(a) == std::numeric_limits<std::int32_t>::min() && b == ~0U;
  regs.overflow = b == 0 || too_large;
  if (regs.overflow) return too_large ? a : 0;
  return static_cast<std::uint32_t>(as_signed(a) / as_signed(b));
}

inline void accumulate(Registers& regs, std::int64_t term) {
  regs.overflow = __builtin_add_overflow(regs.accumulator, term, &regs.accumulator);
}

constexpr std::uint32_t shift_right_signed(std::uint32_t value, std::uint32_t count) {
  return static_cast<std::uint32_t>(as_signed(value) >> (count % 32));
}

constexpr std::uint32_t rotate_right(std::uint32_t value, std::uint32_t count) {
  return std::rotr(value, static_cast<int>(count % 32));
}

constexpr std::uint32_t last_one(std::uint32_t value) {
  return 32 - static_cast<std::uint32_t>(std::countl_zero(value));
}

}  // namespace alu

/// Executes an instruction for which is_arithmetic() holds.
[[gnu::always_inline]] inline void compute(Op op, const Instruction& in, Registers& regs) {
  using namespace alu;  // NOLINT(google-build-using-namespace): local to this function
  const std::uint32_t a = regs.gpr[in.a];
  const std::uint32_t b = regs.gpr[in.b];
  const std::uint32_t i = in.immediate;
  std::uint32_t& d = regs.gpr[in.d];
  // clang-format off
  switch (op) {
    case Op::movhi:  d = i << 16U; break;
    case Op::add:    d = add(regs, a, b); break;
    case Op::addi:   d = add(regs, a, i); break;
    case Op::addc:   d = add_with_carry(regs, a, b); break;
    case Op::addic:  d = add_with_carry(regs, a, i); break;
    case Op::sub:    d = subtract(regs, a, b); break;
    case Op::and_:   d = a & b; break;
    case Op::andi:   d = a & i; break;
    case Op::or_:    d = a | b; break;
    case Op::ori:    d = a | i; break;
    case Op::xor_:   d = a ^ b; break;
    case Op::xori:   d = a ^ i; break;
    case Op::sll:    d = a << (b % 32); break;
    case Op::slli:   d = a << (i % 32); break;
    case Op::srl:    d = a >> (b % 32); break;
    case Op::srli:   d = a >> (i % 32); break;
    case Op::sra:    d = shift_right_signed(a, b); break;
    case Op::srai:   d = shift_right_signed(a, i); break;
    case Op::ror:    d = rotate_right(a, b); break;
    case Op::rori:   d = rotate_right(a, i); break;
    case Op::exths:  d = extend<std::int16_t>(a); break;
    case Op::extbs:  d = extend<std::int8_t>(a); break;
    case Op::exthz:  d = extend<std::uint16_t>(a); break;
    case Op::extbz:  d = extend<std::uint8_t>(a); break;
    case Op::extws:
    case Op::extwz:  d = a; break;
    case Op::cmov:   d = regs.flag ? a : b; break;
    case Op::ff1:    d = last_one(a & -a); break;
    case Op::fl1:    d = last_one(a); break;
    case Op::sfeq:   regs.flag = a == b; break;
    case Op::sfeqi:  regs.flag = a == i; break;
    case Op::sfne:   regs.flag = a != b; break;
    case Op::sfnei:  regs.flag = a != i; break;
    case Op::sfgtu:  regs.flag = a > b; break;
    case Op::sfgtui: regs.flag = a > i; break;
    case Op::sfgeu:  regs.flag = a >= b; break;
    case Op::sfgeui: regs.flag = a >= i; break;
    case Op::sfltu:  regs.flag = a < b; break;
    case Op::sfltui: regs.flag = a < i; break;
    case Op::sfleu:  regs.flag = a <= b; break;
    case Op::sfleui: regs.flag = a <= i; break;
    case Op::sfgts:  regs.flag = as_signed(a) > as_signed(b); break;
    case Op::sfgtsi: regs.flag = as_signed(a) > as_signed(i); break;
    case Op::sfges:  regs.flag = as_signed(a) >= as_signed(b); break;
    case Op::sfgesi: regs.flag = as_signed(a) >= as_signed(i); break;
    case Op::sflts:  regs.flag = as_signed(a) < as_signed(b); break;
    case Op::sfltsi: regs.flag = as_signed(a) < as_signed(i); break;
    case Op::sfles:  regs.flag = as_signed(a) <= as_signed(b); break;
    case Op::sflesi: regs.flag = as_signed(a) <= as_signed(i); break;
    case Op::mul:    d = multiply(regs, a, b); break;
    case Op::muli:   d = multiply(regs, a, i); break;
    case Op::mulu:   d = multiply_unsigned(regs, a, b); break;
    case Op::div:    d = divide(regs, a, b); break;
    case Op::divu:   d = divide_unsigned(regs, a, b); break;
    case Op::mac:    accumulate(regs, wide_product(a, b)); break;
    case Op::maci:   accumulate(regs, wide_product(a, i)); break;
    case Op::msb:    accumulate(regs, -wide_product(a, b)); break;
    case Op::macrc:  d = static_cast<std::uint32_t>(std::exchange(regs.accumulator, 0)); break;
    default:         break;
  }
  // clang-format on
}

constexpr bool writes_overflow(Op op) {
  return op == Op::add || op == Op::addi || op == Op::addc || op == Op::addic || op == Op::sub ||
         is_multiply(op) || is_divide(op) || is_accumulate(op);
}

constexpr bool is_taken(Op op, const Registers& regs) {
  if (op == Op::bf) return regs.flag;
  return op != Op::bnf || !regs.flag;
}

/// The OR1200 drops the low bits of a target in a register, and raises no alignment exception.
constexpr std::uint32_t branch_target(Op op, const Instruction& in, std::uint32_t pc,
                                      const Registers& regs) {
  return is_indirect(op) ? regs.gpr[in.b] & ~3U : pc + in.immediate;
}

constexpr void link(Op op, std::uint32_t pc, Registers& regs) {
  if (op == Op::jal || op == Op::jalr) regs.gpr[link_register] = pc + 8;
}

constexpr std::uint32_t effective_address(const Instruction& in, const Registers& regs) {
  return regs.gpr[in.a] + in.immediate;
}

/// Converts between the host's byte order and the guest's, which is big-endian.
constexpr std::uint32_t guest_order(std::uint32_t word) {
  return std::endian::native == std::endian::big ? word : __builtin_bswap32(word);
}

inline std::uint32_t read_word(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return guest_order(word);
}

/// The value that a load takes from `bytes`.
[[gnu::always_inline]] inline std::uint32_t load_value(Op op, const std::uint8_t* bytes) {
  if (access_bytes(op) == 4) return read_word(bytes);
  if (access_bytes(op) == 1) return op == Op::lbs ? alu::extend<std::int8_t>(bytes[0]) : bytes[0];
  const std::uint32_t half = (std::uint32_t{bytes[0]} << 8U) | bytes[1];
  return op == Op::lhs ? alu::extend<std::int16_t>(half) : half;
}

[[gnu::always_inline]] inline void store_value(Op op, std::uint32_t value, std::uint8_t* bytes) {
  if (op == Op::sw) {
    const std::uint32_t word = guest_order(value);
    std::memcpy(bytes, &word, sizeof word);
  } else if (op == Op::sh) {
    bytes[0] = static_cast<std::uint8_t>(value >> 8U);
    bytes[1] = static_cast<std::uint8_t>(value);
  } else {
    bytes[0] = static_cast<std::uint8_t>(value);
  }
}

}  // namespace sealsim::or1200

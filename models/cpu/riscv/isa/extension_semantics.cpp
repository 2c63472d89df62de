#include "cpu/riscv/isa/extension_semantics.hpp"

#include <array>
#include <cstddef>
#include <utility>

#include "cpu/riscv/isa/bit_semantics.hpp"
#include "cpu/riscv/isa/crypto_semantics.hpp"
#include "cpu/riscv/isa/float_semantics.hpp"

namespace sealsim::riscv {
namespace {

template <Op op, class Real>
Value execute_float(Instruction in, const Value* registers, FloatStatus& status) {
  const unsigned flags_before = status.flags;
  const Value result = compute_float<Real>(
      op, registers[in.rs1], registers[in.rs2], registers[in.float_operands().rs3],
      static_cast<Rounding>(rounding_of(in, status)), status.flags);
  if (!moves_to_integer(op) || status.flags != flags_before)
    status.state = FloatStatus::State::dirty;
  return result;
}

constexpr auto first_float = static_cast<std::size_t>(Op::fadd);
constexpr auto float_count = static_cast<std::size_t>(Op::fsgnjx) + 1 - first_float;

template <class Real>
constexpr auto float_functions = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array{execute_float<static_cast<Op>(first_float + index), Real>...};
}
(std::make_index_sequence<float_count>());

}  // namespace

Value compute_extension(const Instruction& in, Value a, Value b, unsigned xlen) {
  const auto immediate = static_cast<unsigned>(in.immediate);
  if (is_aes(in.op)) return widen(compute_aes(in.op, a, b, immediate), xlen);
  if (is_sha(in.op)) return widen(compute_sha(in.op, a, b), xlen);
  return widen(compute_bits(in.op, a, b | immediate, xlen), xlen);
}

FloatFunction float_function(const Instruction& in) {
  const auto& table =
      in.float_operands().bytes == 8 ? float_functions<double> : float_functions<float>;
  return table[static_cast<std::size_t>(in.op) - first_float];
}

}  // namespace sealsim::riscv

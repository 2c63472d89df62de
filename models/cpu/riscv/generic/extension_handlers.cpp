// FastPath's handlers for bit manipulation, cryptography and floating point. None is compressed.
#include <algorithm>
#include <array>

#include "cpu/riscv/generic/handler_steps.hpp"
#include "cpu/riscv/isa/extension_semantics.hpp"

namespace sealsim::riscv::handler_steps {
namespace {

template <unsigned lines_entered>
void issue_integer(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  const Instruction& in = at->instruction;
  if (!reach_issue<lines_entered>(path, at, now, path.scoreboard.operands_ready(in)))
    return wait(path, at, now, retired);
  path.write(in.rd, compute_extension(in, path.regs[in.rs1], path.regs[in.rs2], path.xlen),
             now + path.pipeline.extensions.of(in.op));
  go_on<4>(path, at, now + 1, retired);
}

template <unsigned lines_entered>
void issue_float(FastPath& path, Decoded* at, Cycle now, Retired retired) {
  const Instruction& in = at->instruction;
  if (!reach_issue<lines_entered>(path, at, now, path.scoreboard.operands_ready(in)))
    return wait(path, at, now, retired);

  FloatStatus& status = path.float_status;
  if (status.state == FloatStatus::State::off || rounding_of(in, status) >= rounding_mode_count)
      [[unlikely]]
    return halt(path, at, now, retired, Halt::unusual);
  path.regs[in.rd] = float_function(in)(in, path.regs.data(), status);
  go_on<4>(path, at, path.scoreboard.issue_float(in, path.pipeline, now), retired);
}

}  // namespace

Decoded::Handler extension_handler(const Instruction& in, unsigned lines_entered) {
  if (is_float_operation(in.op))
    return std::array{issue_float<0>, issue_float<1>, issue_float<2>}[lines_entered];
  return std::array{issue_integer<0>, issue_integer<1>, issue_integer<2>}[lines_entered];
}

}  // namespace sealsim::riscv::handler_steps

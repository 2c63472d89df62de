// Describes one block of code to the Translator, and works out its timing as FastPath's handlers
// would. The block runs on through branches, until a jump, a loop's end or a limit on its length.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_set>
#include <vector>

#include "cpu/riscv/generic/fast_path.hpp"
#include "cpu/riscv/generic/timing_states.hpp"
#include "cpu/riscv/isa/instruction_steps.hpp"
#include "cpu/translate/translated_lines.hpp"

namespace sealsim::riscv {

/// The places in a translate::Tally.
namespace tallied {
enum : std::uint8_t { retired, loads, stores, branches, mispredictions, bubbles };
/// Each tightly coupled memory has three: its loads, its stores and its fetches.
constexpr std::size_t of_coupled(std::size_t memory) { return 8 + (3 * memory); }
inline constexpr std::size_t most_coupled = 5;
}  // namespace tallied

class BlockWriter {
 public:
  /// What the blocks of one core share.
  struct Context {
    FastPath& path;
    TimingStates& states;
    translate::TranslatedLines& lines;
    /// The addresses, in units of CoupledPort::block_bytes, of translated code in such memories.
    std::unordered_set<Address>& coupled_code;
    Cycle now;  ///< A line that has not arrived by then ends the block.
  };

  BlockWriter(const Context& context, translate::Position start);

  std::optional<translate::Block> write() &&;

 private:
  using Exit = translate::Exit;

  /// The functions that return a bool say whether the block goes on, at `pc_`.
  bool add_instruction(const Decoded& entry);
  void add_fetch(Address address);
  bool is_translatable(const Decoded& entry);
  void add_guards(const Instruction& in);
  /// These two return the cycle in which the next instruction is due.
  Cycle add_computation(const Instruction& in);
  Cycle add_access(const Instruction& in);
  bool add_branch(const Instruction& in, Address next, Address target);
  /// Updates the branch's counter, and leaves unless it goes as `usual` does, and was foreseen.
  void add_bimodal_exits(const Instruction& in, Address next, Address target, bool usual);
  /// `fixed` is where a jal goes.
  void add_jump(const Instruction& in, Address next, Address fixed);
  void count_retired();
  /// For the profile: the instruction at `pc_` issued in cycle `now_`, and the next may in `next`.
  [[nodiscard]] translate::Report retirement(Cycle next, Cycle bubbles) const;
  [[nodiscard]] bool is_profiled() const { return path_.core.account.profile.is_on(); }

  /// Before the instruction at `pc_`, in cycle `now_`.
  Exit here(std::optional<translate::Reason> stop);
  /// After a jump or branch that issues in cycle `now_`, and its bubbles.
  Exit resolved(Address to, bool taken, bool foreseen);

  Context context_;
  FastPath& path_ = context_.path;
  const Pipeline& pipeline_ = path_.pipeline;
  translate::Block block_;
  InstructionSteps steps_;
  Address start_pc_;
  Address pc_;
  Cycle now_ = 0;
  Cycle due_ = 0;  ///< When the instruction at `pc_` would issue if its operands were ready.
  Scoreboard scoreboard_;
  translate::Tally tally_{};
  /// The lines that need no EnterLine: all so far, or with LRU the latest, until a unified access.
  std::vector<const CachePort::Line*> entered_;
  bool has_checked_float_state_ = false;
  bool has_checked_rounding_ = false;
};

}  // namespace sealsim::riscv

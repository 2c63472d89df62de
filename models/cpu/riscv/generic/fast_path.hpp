// Issues instructions for as long as they need nothing but the registers, cache hits and tightly
// coupled memory.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "cpu/common/coupled_memories.hpp"
#include "cpu/common/processor_core.hpp"
#include "cpu/riscv/generic/decoded_code.hpp"
#include "cpu/riscv/generic/pipeline.hpp"
#include "cpu/riscv/generic/pmp_checker.hpp"
#include "cpu/riscv/generic/scoreboard.hpp"
#include "cpu/riscv/host/watched_instruction.hpp"
#include "cpu/riscv/inspect/instruction_facts.hpp"
#include "cpu/riscv/isa/semantics.hpp"

namespace sealsim::riscv {

/// The state that the handlers share. There is one handler for each operation, and each ends by
/// jumping to the next instruction's.
struct FastPath {
  enum class Halt : std::uint8_t {
    out_of_time,
    fetch,     ///< The instruction cache cannot deliver the instruction yet, or PMP denies it.
    unusual,   ///< The instruction issues in cycle `now`, and is for the hart to execute.
    debugger,  ///< The instruction is due in cycle `now`, and the debugger wants to stop before it.
  };

  /// Whether to halt, as if out of time, where the first jump or taken branch lands.
  enum class UntilJump : bool { no, yes };

  struct Counts {
    std::uint64_t load_hits = 0;
    std::uint64_t store_hits = 0;
    std::uint64_t coupled_loads = 0;
    std::uint64_t coupled_stores = 0;
    std::uint64_t branches = 0;
    std::uint64_t mispredictions = 0;
    Cycle bubbles = 0;
  };

  /// An instruction that the core's ProgramWatch wants, and the count of those before it.
  struct Watched {
    WatchedInstruction instruction;
    std::uint64_t retired_before;
    Cycle begun;
  };

  /// The latest instruction that was begun, which the profile has yet to hear of. All before it
  /// have been reported.
  struct Unreported {
    const Decoded* entry = nullptr;
    Cycle since = 0;  ///< The cycle after all that those cost.
    std::uint64_t retired_before = 0;
    Cycle bubbles_before = 0;
  };

  /// Two bytes of code.
  struct Halfword {
    const std::uint8_t* bytes = nullptr;
    const CachePort::Line* line = nullptr;  ///< Null in tightly coupled memory.
  };

  FastPath(unsigned width, Extensions present, const Pipeline& shape, Privileged& privileged,
           ProcessorCore& owner, CoupledMemories& memories);

  /// Runs from `pc` in cycle `from`, and issues nothing from cycle `until` on. Leaves `at` at the
  /// first instruction that did not retire.
  void proceed(Address pc, Cycle from, Cycle until, UntilJump jump = UntilJump::no);
  /// Whether the instruction at `pc` is in tightly coupled memory, or was in the cache before
  /// `cycle`.
  [[nodiscard]] bool has_code(Address pc, Cycle cycle) const {
    const Halfword first = halfword_at(pc, cycle);
    return first.bytes != nullptr &&
           (length_of(*first.bytes) == 2 || halfword_after(first, pc, cycle).bytes != nullptr);
  }
  /// `bytes` is null unless it is there in the same sense.
  [[nodiscard]] Halfword halfword_at(Address address, Cycle cycle) const {
    if (const CoupledMemory* memory = has_coupled ? coupled.find(address) : nullptr)
      return {memory->port->bytes() + (address - memory->range.base)};
    const CachePort::Line* line = fetch_cache != nullptr ? fetch_cache->probe(address) : nullptr;
    if (line == nullptr || line->ready >= cycle) return {};
    return {line->bytes + (address - line->base), line};
  }
  /// `first` is the one at `pc`.
  [[nodiscard]] Halfword halfword_after(Halfword first, Address pc, Cycle cycle) const {
    const bool shares_line =
        first.line != nullptr && pc + 2 - first.line->base < fetch_cache->geometry().line_bytes;
    return shares_line ? Halfword{first.bytes + 2, first.line}
                       : halfword_at((pc + 2) & address_mask, cycle);
  }
  /// Notes that an entry is decoded from `half`, and must be forgotten if that changes. Returns
  /// the index of its line, if it lies in one.
  std::uint32_t depend_on(Halfword half, Address address);
  /// Decodes an entry, if has_code() holds for it.
  bool decode_cached(Decoded& entry, Cycle cycle);
  /// For a `pc` of which it does.
  const Decoded& decoded_at(Address pc, Cycle cycle) {
    Decoded& entry = code.at(pc);
    if (!code.is_decoded(entry)) decode_cached(entry, cycle);
    return entry;
  }
  /// Decodes an entry from a word that no line holds. The caller must forget it after one use.
  void decode_word(Decoded& entry, std::uint32_t word) const;
  /// Leaves stores to `range`, and perhaps others, to the hart.
  void watch(AddressRange range);
  /// Must follow whatever may change the mode, MPRV or a PMP register. No entry may be in use.
  void note_privileged_change();
  /// The instruction after the first `issued` since reset lies at `pc`, perhaps in another memory.
  void enter_page(Address pc, std::uint64_t issued);
  /// How many instructions came from tightly coupled memory since proceed() was called.
  std::uint64_t count_coupled_fetches(std::uint64_t issued) {
    if (!has_coupled) return 0;
    enter_page(at->pc, issued);
    return std::exchange(coupled_fetches, 0);
  }

  void write(unsigned index, Value value, Cycle usable = 0) {
    regs[index] = value;
    scoreboard.set(index, usable);
  }
  [[nodiscard]] Address address_of(const Instruction& in) const {
    return (regs[in.rs1] + static_cast<Value>(in.immediate)) & address_mask;
  }
  /// For a jal or a branch.
  [[nodiscard]] Address target_of(const Decoded& entry) const {
    return (entry.pc + static_cast<Address>(entry.instruction.immediate)) & address_mask;
  }
  [[nodiscard]] Address stack_pointer() const {
    return regs[stack_pointer_register] & address_mask;
  }
  [[nodiscard]] NextInstruction describe(const Decoded& entry, std::uint64_t retired_before) const {
    return describe_next(entry.instruction, entry.word, entry.pc, retired_before, regs,
                         address_mask);
  }
  CachePort::Line*& hint_for(Address address) {
    return hints[(address >> line_shift) % hints.size()];
  }

  std::array<Value, register_count> regs{};
  Scoreboard scoreboard;
  Cycle limit = 0;
  UntilJump until_jump = UntilJump::no;
  Counts counts;
  Cycle bubbles_end = 0;  ///< The cycle after the latest jump's bubbles.
  FloatStatus& float_status;

  Decoded* at = nullptr;
  Cycle now = 0;
  std::uint64_t retired = 0;
  Halt halt = Halt::out_of_time;
  std::optional<Watched> to_report;  ///< Nothing has issued after it, and it may not have either.
  bool is_private = false;           ///< Whether it halts before such an instruction instead.
  Unreported unreported;

  ProcessorCore& core;
  unsigned xlen;
  Extensions extensions;
  Address address_mask;
  bool fences_wait = false;  ///< Whether `fence` has posted writes to wait for.
  Pipeline pipeline;
  BranchPredictor predictor;
  PmpChecker pmp;
  bool checks_pmp = false;  ///< Whether PMP has ever been able to deny or delay anything.

  CachePort* fetch_cache;
  CachePort::Line* fetch_lines;
  CachePort* data_cache;
  unsigned line_shift;
  Address line_mask;
  AddressRange watched;          ///< Stores to it may not go straight to the data cache,
  AddressRange watched_by_hart;  ///< and stores to this part not to tightly coupled memory either.

  CoupledMemories& coupled;
  bool has_coupled;
  CoupledMemory* fetch_source = nullptr;  ///< Null while instructions come from elsewhere.
  std::uint64_t entered_at = 0;           ///< The count of instructions at the latest enter_page().
  std::uint64_t coupled_fetches = 0;
  /// Hears of a write to a block of tightly coupled memory from which code has been decoded.
  std::function<void(Address)> on_coupled_code_change;

  CachePort::Line no_line;
  /// The line of the data cache that last held such an address, which saves searching its set.
  std::array<CachePort::Line*, 4096> hints{};
  DecodedCode code;
};

}  // namespace sealsim::riscv

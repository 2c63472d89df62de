// One hardware thread: keeps time with the platform, and does all that FastPath leaves to it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cpu/common/processor_core.hpp"
#include "cpu/riscv/generic/fast_path.hpp"
#include "cpu/riscv/generic/memory_port.hpp"
#include "cpu/riscv/generic/translated_path.hpp"
#include "cpu/riscv/host/dead_ends.hpp"
#include "cpu/riscv/host/host_interface.hpp"
#include "cpu/riscv/host/hosted_kernel.hpp"
#include "cpu/riscv/inspect/hart_state.hpp"
#include "cpu/riscv/isa/privileged.hpp"
#include "sealsim/interrupt_inputs.hpp"

namespace sealsim::riscv {

class Hart final : public HartState, private PrivateWork {
 public:
  struct Options {
    unsigned xlen = 32;
    Extensions extensions = extension::all;
    unsigned pmp_regions = 0;
    Pipeline pipeline;
    Value id = 0;
    Address device_tree = 0;
    bool splits_misaligned = true;
    const TimeSource* timer = nullptr;
  };

  /// `kernel` is null for a bare-metal program.
  Hart(ProcessorCore& core, CoupledMemories& coupled, HostInterface& host, HostedKernel* kernel,
       const Options& options);

  /// Returns the last cycle that it reached.
  Cycle run();
  void set_interrupt(unsigned line, bool level, Cycle at);
  void trap_alarm(const Alarm& alarm);

  [[nodiscard]] Address pc() const override { return pc_; }
  void set_pc(Address pc) override;
  [[nodiscard]] std::span<Value> register_file() override { return fast_.regs; }
  [[nodiscard]] Privilege mode() const override { return privileged_.mode(); }
  [[nodiscard]] std::optional<Value> peek_csr(unsigned number) const override;
  void poke_csr(unsigned number, Value value) override;
  void forget_code(AddressRange code) override;

  /// What the fast path has counted since the last call.
  FastPath::Counts take_fast_counts() { return std::exchange(fast_.counts, {}); }

 private:
  /// An instruction either retires or gives the trap that it causes.
  using Outcome = std::optional<Trap>;

  // hart.cpp
  /// Takes a trap, sleeps, or issues instructions in the cycles before `limit`.
  void step(Cycle limit);
  [[nodiscard]] Cycle next_event() const {
    return std::min(inputs_.next_change(), alarm_ ? alarm_->cycle : never);
  }
  void issue_until(Cycle limit, FastPath::UntilJump jump = FastPath::UntilJump::no);
  /// Lets the fast path issue from `pc_`, and returns how many instructions it retired.
  std::uint64_t run_fast_path(Cycle limit, FastPath::UntilJump jump) {
    const std::uint64_t before = fast_.retired;
    fast_.proceed(pc_, time_.now(), limit, jump);
    return fast_.retired - before;
  }
  void charge_fast_path(std::uint64_t retired);
  /// Charges the cycles up to the fast path's in which it retired nothing.
  void charge_fast_stalls();
  void report_watched();
  /// Brings the instruction at `pc_` into the cache. False if it traps, or has to be `held_`.
  bool fetch();
  void release_held();
  void serve_to_host();
  void sleep();
  void take(const Trap& trap);
  [[nodiscard]] Trap trap_for(Status status, Exception fault, Address address);
  /// False if the run stops first.
  bool retire(const Decoded& entry);
  /// The same without telling observers.
  bool count_retirement(Op op, unsigned length) {
    const Cycle now = time_.now();
    if (!time_.reach(now)) return false;
    ++fast_.retired;
    core_.retire_one();
    if (core_.retirements.note(pc_, now, writes_memory(op))) translated_->forget_all();
    if (reads_memory(op)) ++core_.loads;
    if (writes_memory(op)) ++core_.stores;
    time_.skip_to(now + 1);
    pc_ = (pc_ + length) & fast_.address_mask;
    return true;
  }

  // hart_translated.cpp
  void issue_translated(Cycle limit);
  void charge_translated(const translate::Stop& stop);
  /// For the load or store at `pc_`, which issues now. Returns whether blocks may go on after it.
  bool serve_access();
  void serve_due_access();

  // hart_ahead.cpp
  void include_state(Checkpoint& checkpoint) override;
  [[nodiscard]] Cycle private_until() override;
  Cycle run_privately(Cycle limit) override;
  Cycle run_again(Cycle limit) override;
  /// Returns false if it has come to something that is not private.
  bool issue_privately(Cycle limit, FastPath::UntilJump jump);

  // hart_inspect.cpp
  void announce(const Decoded& entry, Cycle cycle) const;
  /// As charge_fast_path, for a core that is being profiled.
  void charge_and_report_fast_path(std::uint64_t retired);
  void stop_for_debugger();
  [[nodiscard]] Progress progress() const {
    return {static_cast<std::uint64_t>(time_.now()), fast_.retired};
  }

  // hart_execute.cpp
  void execute(const Decoded& entry);
  Outcome perform(const Decoded& entry);
  void follow_up(const Decoded& entry);
  /// Takes the time of the check too.
  [[gnu::cold]] bool passes_pmp(Command command, Address address, std::size_t size);
  Outcome move(Command command, Address address, std::span<std::uint8_t> bytes, Exception fault);
  /// Loads into `rd` or stores from `rs2`. `access(command, bytes, fault)` reaches memory and
  /// returns an Outcome.
  template <class Access>
  [[gnu::always_inline]] Outcome transfer_register(const Instruction& in, Access access) {
    const bool loads = is_load(in.op);
    Value value = fast_.regs[in.rs2];
    const std::span bytes(reinterpret_cast<std::uint8_t*>(&value), access_bytes(in.op));
    if (const Outcome trap = access(loads ? Command::read : Command::write, bytes,
                                    loads ? Exception::load_fault : Exception::store_fault)) {
      return trap;
    }
    if (loads) fast_.write(in.rd, loaded_value(in.op, bytes.data()), loaded_at());
    return std::nullopt;
  }
  Outcome load_or_store(const Decoded& entry);
  Outcome atomic(const Decoded& entry);
  Outcome access_csr(const Decoded& entry);
  Outcome maintain_block(const Instruction& in);
  Outcome synchronise_fetch();
  Outcome environment_call();
  Outcome breakpoint(const Decoded& entry);
  void await_posted_writes() { time_.skip_to(core_.await_posted_writes(time_.now())); }
  [[nodiscard]] HostedKernel::Registers registers() const {
    return std::span(fast_.regs).first<32>();
  }
  void write_register(unsigned index, Value value, Cycle ready = 0);
  [[nodiscard]] Cycle loaded_at() const { return time_.now() + 1 + fast_.pipeline.load_use; }

  ProcessorCore& core_;
  ProfileStream& profile_ = core_.account.profile;
  Simulation& simulation_;
  bool splits_misaligned_;
  Timeline time_;
  MemoryPort fetch_;
  MemoryPort data_;
  Privileged privileged_;
  FastPath fast_;
  InterruptInputs inputs_;
  Semihosting& semihosting_;
  ToHost& to_host_;
  HostedKernel* kernel_;
  DeadEnds dead_ends_;
  std::optional<TranslatedPath> translated_;  ///< Made once `fast_` knows what to watch.
  std::unique_ptr<Wakeup> wakeup_;
  std::vector<Observer*> watchers_;  ///< The observers that want retirements.
  bool steps_singly_ = false;        ///< Whether each step is of one cycle at most.

  Address pc_;
  std::optional<Address> reservation_;
  /// The instruction at `pc_`, if it was fetched and no cache line holds it.
  Decoded* held_ = nullptr;
  /// If running ahead stopped at a load or store, the cycle in which that issues.
  Cycle access_due_at_ = -1;
  bool asleep_ = false;
  std::optional<Alarm> alarm_;  ///< The earliest that has not trapped yet.
};

}  // namespace sealsim::riscv

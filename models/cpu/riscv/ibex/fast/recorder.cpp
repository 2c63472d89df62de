#include "cpu/riscv/ibex/fast/recorder.hpp"

#include <utility>

namespace sealsim::riscv::ibex {
namespace {

/// A graph that grows past this starts again.
constexpr std::size_t most_graph_bytes = 40_MiB;

bool is_unusual(const CycleReport& report) {
  return report.trap || (report.events.mask() >> Transition::Counts().size()) != 0;
}

}  // namespace

Recorder::Recorder(Pipeline& pipeline, const ReplayClient& client, FlatRam* ram, JumpHistory& jumps,
                   const StackGuard& stack)
    : context{pipeline.registers, graph_, jumps, stack},
      fetch_tap(*pipeline.wiring.fetch),
      data_tap(*pipeline.wiring.data),
      pipeline_(pipeline),
      client_(client),
      ram_(ram),
      pmp_version_(pipeline.csrs.pmp().version()) {
  if (pipeline.options().has_cache) context.is_evicted = lines.is_evicted();
  pipeline.cache_lines.set_listener(this);
  if (ram != nullptr) {
    context.ram = ram->bytes();
    context.uses = ram->uses();
    ram->system().on_access([this](const Request& request) { note_ram_access(request); });
  } else {
    pipeline.wiring.fetch = &fetch_tap;
    pipeline.wiring.data = &data_tap;
  }
}

Recorder::~Recorder() {
  pipeline_.cache_lines.set_listener(nullptr);
  pipeline_.wiring.fetch = &fetch_tap.next();
  pipeline_.wiring.data = &data_tap.next();
  if (ram_ != nullptr) ram_->system().on_access({});
}

void Recorder::prepare_context() {
  const ControlRegisters& csrs = pipeline_.csrs;
  context.data_privilege = csrs.data_privilege();
  context.pmp = csrs.pmp().restricts(context.data_privilege) ? &csrs.pmp() : nullptr;
}

const CycleReport& Recorder::step() {
  if (here != nullptr) start_recording(*std::exchange(here, nullptr));
  if (recording_ && pipeline_.csrs.interrupt()) recording_.reset();
  if (recording_ && ram_ == nullptr) {
    cycle_start_ = {pipeline_.state, pipeline_.counts, pipeline_.now};
    fetch_tap.seen = data_tap.seen = std::nullopt;
  }
  const CycleReport& report = pipeline_.step();
  if (recording_ && !record_cycle(report)) recording_.reset();
  if (!report.has_accepted) return report;

  // PMP decides whether an instruction is accepted with a fault.
  const std::uint64_t pmp_version = pipeline_.csrs.pmp().version();
  if (std::exchange(pmp_version_, pmp_version) != pmp_version || lines.is_full() ||
      graph_.bytes() >= most_graph_bytes) {
    forget_all();
  }
  if (!pipeline_.options().has_cache || !pipeline_.state.cache.is_changing_lines()) {
    here = &node_for(pipeline_.state, pipeline_.now);
    if (recording_) finish_recording(*here, pipeline_.counts);
  }
  recording_.reset();
  return report;
}

StateNode& Recorder::node_for(const PipelineState& state, Cycle now) {
  Snapshot snapshot{state, pipeline_.csrs.mode() == Privilege::user ? 1U : 0U,
                    pipeline_.csrs.cache_enabled() ? 1U : 0U};
  snapshot.state.ports.rebase(now, 0);
  StateNode& node = graph_.node_for(snapshot);
  if (node.handler == nullptr) {
    const ExecuteStage& stage = state.execute;
    const bool is_left =
        stage.is_valid && (stage.fetch_status != Status::ok || client_.needs_pipeline(stage));
    node.handler = is_left ? leave_to_pipeline : handler_for(context, node.instruction);
  }
  return node;
}

void Recorder::start_recording(StateNode& from) {
  if (from.handler == leave_to_pipeline) return;
  prepare_context();
  const std::optional<Outcome> outcome = outcome_of(context, from.instruction);
  if (!outcome) return;
  // Transfers may get replies that they have not had before.
  const Transition* const known = graph_.find(from, *outcome);
  if (known == nullptr || known->transfers.any()) recording_ = {&from, *outcome, pipeline_.counts};
}

bool Recorder::record_cycle(const CycleReport& report) {
  if (is_unusual(report) || pipeline_.state.controller != Controller::run) return false;
  if ((fetch_tap.seen || data_tap.seen) && !record_transfers(report)) return false;
  if (report.events.has(Event::cache_lookup) && !record_hit(line_hit_)) return false;
  recording_->transition.has_result |= report.has_executed;
  // A replay charges a transition's stalls on data before those on fetches.
  recording_->has_fetch_stall |= report.events.has(Event::fetch_stall);
  return !recording_->has_fetch_stall || !report.events.has(Event::data_stall);
}

// Only a transition's first cycle may have transfers, so any later one starts a new transition.
bool Recorder::record_transfers(const CycleReport& report) {
  if (cycle_start_.counts[Event::clocked] != recording_->counts_before[Event::clocked]) {
    StateNode& node = node_for(cycle_start_.state, cycle_start_.now);
    finish_recording(node, cycle_start_.counts);
    const bool is_same_instruction = node.instruction.op == recording_->from->instruction.op;
    recording_ = {&node, is_same_instruction ? recording_->outcome : Outcome{},
                  cycle_start_.counts};
  }
  Transition& transition = recording_->transition;
  if (const auto& fetch = fetch_tap.seen) {
    transition.transfers = {
        .has_fetch = true, .fetch_address = fetch->address, .pc_during_fetch = pipeline_.pc()};
    transition.replies.fetch = fetch->reply;
  }
  if (const auto& data = data_tap.seen) {
    transition.transfers.has_data = true;
    transition.replies.data = data->reply;
  }
  transition.transfers.follow_result = report.has_executed;
  return transition.replies.fetch.is_usable() && transition.replies.data.is_usable();
}

bool Recorder::record_hit(std::uint32_t base) {
  auto& hits = recording_->transition.hits;
  const std::optional<std::uint16_t> number =
      lines.number_of(base, pipeline_.cache_lines.find(base).value_or(LineWords{}));
  if (!number || recording_->hit_count == hits.size()) return false;
  hits[recording_->hit_count++] = *number;
  return true;
}

void Recorder::finish_recording(StateNode& to, const EventCounts& counts) {
  const EventCounts happened = counts.since(recording_->counts_before);
  if (happened[Event::clocked] > Transition::most_cycles) return;
  Transition& transition = recording_->transition;
  for (std::size_t i = 0; i < transition.counts.size(); ++i) {
    transition.counts[i] = static_cast<std::uint16_t>(happened.counts[i]);
  }
  transition.next = &to;
  graph_.add(*recording_->from, recording_->outcome, transition);
}

void Recorder::note_ram_access(const Request& request) {
  if (!FlatRam::range.contains(request.range())) {
    recording_.reset();
  } else if (request.kind == AccessKind::fetch && recording_) {
    if (!ram_->rely_on(request.address)) recording_.reset();
  }
  if (!request.is_read() && ram_->note_write(request.range())) forget_all();
}

void Recorder::line_changed(std::uint32_t base) {
  recording_.reset();
  if (!lines.note_change(base, pipeline_.cache_lines.find(base))) forget_all();
}

void Recorder::lose_place() {
  here = nullptr;
  recording_.reset();
}

void Recorder::forget_all() {
  lose_place();
  graph_ = {};
  lines.clear();
  if (ram_ != nullptr) ram_->rely_on_nothing();
  if (on_forget) on_forget();
}

}  // namespace sealsim::riscv::ibex

#include "cpu/riscv/ibex/fast/state_graph.hpp"

namespace sealsim::riscv::ibex {
namespace {

/// A hash table's own share of an entry, with the allocator's.
constexpr std::size_t entry_overhead = 48;

/// Once a load or store has made its transfer, all that is left of it is to wait for the answer.
Instruction left_to_execute(const PipelineState& state) {
  const ExecuteStage& stage = state.execute;
  const bool has_sent = stage.has_started_access() && state.load_store.has_sent_all();
  return stage.is_valid && !has_sent ? stage.instruction : Instruction{.op = Op::addw};
}

}  // namespace

std::size_t StateGraph::bytes() const {
  return (nodes_.size() * (sizeof(StateNode) + sizeof(Snapshot) + entry_overhead)) +
         (transitions_.size() * sizeof(Transition)) + cache_step_bytes_ +
         (jumps_.size() * (sizeof(Jump) + entry_overhead));
}

StateNode& StateGraph::node_for(const Snapshot& snapshot) {
  const auto [entry, is_new] = by_snapshot_.try_emplace(snapshot);
  if (is_new) {
    const ExecuteStage& stage = snapshot.state.execute;
    entry->second = &nodes_.emplace_back(StateNode{.instruction = left_to_execute(snapshot.state),
                                                   .pc = stage.pc,
                                                   .return_address = stage.next_pc(),
                                                   .snapshot = &entry->first});
  }
  return *entry->second;
}

void StateGraph::add(StateNode& from, Outcome outcome, const Transition& transition) {
  const bool is_jalr = from.instruction.op == Op::jalr;
  Transition** place =
      is_jalr ? &jumps_[{&from, outcome.target}] : &from.transitions[outcome.variant];
  for (const Transition* known = *place; known != nullptr; known = known->alternative) {
    if (known->replies == transition.replies && known->cache_steps == transition.cache_steps)
      return;
  }
  while (*place != nullptr && (!transition.cache_steps.empty() || (*place)->cache_steps.empty())) {
    place = &(*place)->alternative;
  }
  Transition& added = transitions_.emplace_back(transition);
  added.target = outcome.target;
  added.alternative = std::exchange(*place, &added);
  if (is_jalr) from.transitions[0] = nullptr;
  if (!added.cache_steps.empty())
    cache_step_bytes_ += entry_overhead + (added.cache_steps.size() * sizeof(CacheStep));
}

Transition* StateGraph::search_jump(const StateNode& from, std::uint32_t target) const {
  const auto found = jumps_.find({&from, target});
  return found == jumps_.end() ? nullptr : found->second;
}

std::size_t StateGraph::Hash::operator()(const Snapshot& snapshot) const {
  return std::hash<std::string_view>{}(snapshot.bytes());
}

std::size_t StateGraph::Hash::operator()(const Jump& jump) const noexcept {
  return std::hash<const StateNode*>{}(jump.first) + (std::size_t{jump.second} << 20);
}

}  // namespace sealsim::riscv::ibex

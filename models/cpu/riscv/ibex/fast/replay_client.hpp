// What a replay needs of the code that runs the pipeline.
#pragma once

#include <cstdint>

#include "cpu/riscv/ibex/pipeline/state.hpp"

namespace sealsim::riscv::ibex {

class ReplayClient {
 public:
  ReplayClient() = default;
  ReplayClient(const ReplayClient&) = delete;
  ReplayClient& operator=(const ReplayClient&) = delete;
  virtual ~ReplayClient() = default;

  /// The first cycle that must not be replayed, because an interrupt line may change or something
  /// else is due. It is asked again after each transfer.
  [[nodiscard]] virtual Cycle replay_limit() const = 0;
  /// Whether this instruction must always go through the pipeline.
  [[nodiscard]] virtual bool needs_pipeline(const ExecuteStage& /*stage*/) const { return false; }

  // These are told of replayed cycles before the next transfer is made.
  virtual void count_retired(std::uint64_t instructions) = 0;
  /// The stalls on data came first.
  virtual void charge_memory_stalls(Cycle /*on_data*/, Cycle /*on_fetch*/) {}
  /// This is told by the end of the replay, or by Replay::update_counts.
  virtual void charge_other_stalls(Cycle /*execute*/, Cycle /*branch*/) {}
};

}  // namespace sealsim::riscv::ibex

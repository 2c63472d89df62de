// What the scheduler knows of each SystemC process that has asked it for something.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <systemc>
#include <vector>

#include "platform/turn_queue.hpp"

namespace sealsim {

struct ScheduledThread {
  sc_core::sc_process_handle handle;
  const sc_core::sc_process_b* process = nullptr;
  std::optional<std::size_t> master;  ///< The one that it belongs to.
  bool wakes_at_end = false;

  // For the QueueDispatcher.
  std::uint32_t rank = 0;  ///< Threads are ranked in the order in which they were added.
  TurnQueue::Entry entry;
  const TurnQueue::Entry* sleeps_on = nullptr;
  bool is_suspended = false;
  sc_core::sc_event resumed;
};

class ThreadTable {
 public:
  ScheduledThread& add(const sc_core::sc_process_handle& handle) {
    // A plug-in may spawn any number of short-lived processes.
    std::erase_if(threads_, [](const auto& thread) { return thread->handle.terminated(); });
    ScheduledThread& thread = *threads_.emplace_back(std::make_unique<ScheduledThread>());
    thread.handle = handle;
    thread.process = dynamic_cast<sc_core::sc_process_b*>(handle.get_process_object());
    thread.rank = ++added_;
    thread.entry.thread = &thread;
    return thread;
  }

  /// As sc_get_current_process_b(), without its call.
  [[nodiscard]] const sc_core::sc_process_b* running_process() const {
    return kernel_->get_curr_proc_info()->process_handle;
  }
  /// Null if the kernel's current process has not been added.
  [[nodiscard]] ScheduledThread* running() const {
    const sc_core::sc_process_b* const process = running_process();
    for (const auto& thread : threads_) {
      if (thread->process == process) return thread.get();
    }
    return nullptr;
  }

  [[nodiscard]] const std::vector<std::unique_ptr<ScheduledThread>>& all() const {
    return threads_;
  }

 private:
  sc_core::sc_simcontext* kernel_ = sc_core::sc_get_curr_simcontext();
  std::vector<std::unique_ptr<ScheduledThread>> threads_;
  std::uint32_t added_ = 0;
};

}  // namespace sealsim

#include "platform/platform.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <typeinfo>

#include "api/quantity.hpp"
#include "api/thread.hpp"
#include "config/plugins.hpp"
#include "platform/wrong_key.hpp"
#include "sealsim/core_debug.hpp"
#include "sealsim/held_writes.hpp"
#include "sealsim/running.hpp"

namespace sealsim {
namespace {

std::uint64_t instruction_limit_of(const PlatformParams& params) {
  if (params.max_instructions != 0) return params.max_instructions;
  return params.max_cycles == 0 ? default_max_instructions : static_cast<std::uint64_t>(never);
}

/// Such a model never waits in the SystemC kernel by itself, as a plug-in's may.
bool is_built_in(const Component& component) {
  static const std::string library = builtin_plugin_path();
  Dl_info place{};
  return dladdr(&typeid(*component.entry), &place) != 0 && library == place.dli_fname;
}

bool has_port_threads() {
  const auto is_one = [](const sc_core::sc_object* child) {
    return std::string_view(child->basename()).starts_with(port_thread_name);
  };
  return std::ranges::any_of(sc_core::sc_get_top_level_objects(), [&](const auto* module) {
    return std::ranges::any_of(module->get_child_objects(), is_one);
  });
}

void load(const Program& program, Model& core) {
  for (const Program::Segment& segment : program.segments) {
    std::vector<std::uint8_t> bytes = segment.bytes;
    const Request write{.command = Command::write, .address = segment.load_address, .data = bytes};
    if (!bytes.empty() && !core.debug_transport(write)) {
      throw InputError(fmt::format("{}: the memory of {} refuses the segment at {}", program.path,
                                   core.name(), format_range(write.range())));
    }
  }
}

}  // namespace

Platform::Platform(const PlatformParams& params, RunOptions options)
    : params_(params),
      options_(std::move(options)),
      instruction_limit_(instruction_limit_of(params)),
      scheduler_(params.clock) {
  if (params.max_cycles != 0) scheduler_.stop_after(static_cast<Cycle>(params.max_cycles) - 1);
  for (Observer* observer : options_.observers) add_observer(*observer);
}

void Platform::build(const Job& job) {
  const Config& config = *job.config;
  wiring_ = &config.topology();
  const bool has_foreign_objects = !sc_core::sc_get_top_level_objects().empty();
  if (job.window && instruction_limit_is_default())
    instruction_limit_ += job.window->instructions();
  for (const bool masters : {false, true}) {
    for (const Component& component : config.components()) {
      if (component.params->roles().master != masters) continue;
      const std::string& name = component.name;
      const Surroundings surroundings{*this, time(), job.programs->wiring_of(name),
                                      job.programs->program_of(name), options_.port_observer};
      auto module = while_running(name, [&] {
        return std::make_unique<ModelModule>(name.c_str(), surroundings, *component.entry,
                                             *component.params);
      });
      modules_[name] = std::move(module);
    }
  }
  for (const auto& [name, module] : modules_) {
    for (const auto& [link, socket] : module->outputs()) {
      TargetSocket& target = *modules_.at(link->value())->input();
      socket->get_base_port().bind(target.get_base_export());
      target.get_base_port().bind(socket->get_base_export());
    }
  }
  for (const auto& [name, module] : modules_) {
    auto* const listener = dynamic_cast<RunListener*>(&module->model());
    if (listener == nullptr) continue;
    listeners_.push_back(listener);
    while_running(name, [listener] { listener->platform_built(); });
  }
  key_advice_ = advice_on_wrong_keys(job, *this);
  masters_ = std::make_unique<Masters>(job, *this, region_cycles_);
  for (std::size_t index = 0; index < masters_->all().size(); ++index) {
    const MasterState& master = masters_->all()[index];
    scheduler_.add_master(master.model->name(), master.core != nullptr,
                          [this, index] { run_master(index); });
  }
  // When several write buffers or prefetchers act in one cycle, the result can depend on the order
  // in which the kernel runs their threads. The scheduler's own order would change it.
  if (!has_foreign_objects && !has_port_threads() &&
      std::ranges::all_of(config.components(), is_built_in)) {
    scheduler_.bypass_kernel();
  }
  if (job.window) {
    std::vector<Model*> models;
    models.reserve(modules_.size());
    for (const auto& named : modules_) models.push_back(&named.second->model());
    for (MasterState* master : masters_->measured()) master->marks_own_region = true;
    window_.emplace(*job.window, *masters_->main().model, models,
                    static_cast<MeasuredWindow::Run&>(*this));
  }
  // Sockets can be used only once elaboration has ended, and before any thread has run.
  scheduler_.before_start([this, &job] {
    job.images->load(*this);
    for (const auto& [core, program] : job.programs->cores()) load(*program, *find(core));
    for (const auto& named : modules_) {
      while_running(named.first, [&] { named.second->model().start(); });
    }
    if (window_) window_->start();
  });
}

Result Platform::run() {
  if (options_.before_run) options_.before_run(*this);
  const bool work_remains = scheduler_.run();
  Ending ending = ending_ ? *ending_ : natural_ending(work_remains);
  if (!work_remains) scheduler_.end_idle_run(ending.at);
  if (ending.reason == StopReason::fault || ending.reason == StopReason::alarm)
    ending.message += key_advice_;
  if (ending.reason == StopReason::exit) {
    if (auto lost = find_doomed_write(*this, *wiring_))
      ending = {ending.at, StopReason::fault, *lost};
  }
  check_window(ending);
  running_now.cycle = ending.at;
  if (ending.reason == StopReason::limit) ending.message += positions(ending.at);
  collect_results(ending);
  for (const auto& [name, module] : modules_) {
    if (auto* source = dynamic_cast<FindingSource*>(&module->model())) {
      result_.findings[name] = while_running(name, [&] { return source->conclude(ending.at); });
    }
  }
  if (options_.inspect) options_.inspect(*this);
  return std::move(result_);
}

void Platform::run_master(std::size_t index) {
  MasterState& master = masters_->all()[index];
  const Cycle last = master.model->run();
  last_work_ = std::max(last_work_, last);
  master.has_returned = true;
  // A program's counted region ends with its exit, however long other masters go on.
  if (master.program != nullptr && master.finished_at &&
      *master.finished_at < scheduler_.last_cycle_of_run() &&
      reach(*master.finished_at, Phase::end)) {
    for (const MasterState* core : masters_->running(master.program))
      end_region_of(*core, *master.finished_at);
  }
  if (master.has_exited || scheduler_.was_cut_off(index) || !finish(master, last, 0)) return;
  // If the master has already set a stop for a later cycle, its return must not end the run
  // sooner. A trace player never sets one, so there a pending stop is another master's.
  if (!ending_ || master.roles.workload == Roles::Workload::trace) end_if_all_finished();
}

bool Platform::finish(MasterState& master, Cycle at, std::int64_t exit_code) {
  last_work_ = std::max(last_work_, at);
  if (at > scheduler_.last_cycle_of_run() || master.finished_at.value_or(never) <= at) return false;
  master.finished_at = at;
  master.exit_code = exit_code;
  const bool charges_itself = master.core != nullptr && master.core->charges_every_cycle();
  if (master.region && (master.is_awaited || charges_itself)) master.region->note_core_finished(at);
  return true;
}

void Platform::end_if_all_finished() {
  if (const std::optional<Cycle> last = masters_->all_finished_at()) {
    end({*last, StopReason::exit, "", masters_->exit_code()});
  }
}

Platform::Ending Platform::natural_ending(bool work_remains) {
  const Cycle last_cycle = scheduler_.last_cycle_of_run();
  if (work_remains || last_work_ > last_cycle) {
    return {last_cycle, StopReason::limit, cycle_limit_message()};
  }
  for (const MasterState& master : masters_->all()) {
    if (master.core == nullptr || master.has_returned) continue;
    const std::string position = master.core->describe_position();
    return {std::max({last_work_, now(), masters_->last_charged_cycle()}), StopReason::fault,
            fmt::format("{} waits for something that will never happen{}", master.model->name(),
                        position.empty() ? "" : ", at " + position)};
  }
  return {last_work_, StopReason::exit, "", 0};
}

std::string Platform::cycle_limit_message() const {
  const Cycle cycles = scheduler_.last_cycle_of_run() + 1;
  if (params_.max_cycles == static_cast<std::uint64_t>(cycles)) {
    return fmt::format("the limit of {} cycles was reached", cycles);
  }
  return fmt::format(
      "simulated time reached SystemC's limit of 106 days, which is {} cycles at clock={} (a "
      "faster "
      "clock allows more)",
      cycles, params_.clock.text());
}

std::string Platform::positions(Cycle last) {
  std::vector<std::string> places;
  for (const MasterState* master : masters_->measured()) {
    if (master->core == nullptr || master->finished_at.value_or(never) <= last) continue;
    const std::string position = master->core->describe_position();
    if (!position.empty()) places.push_back(master->model->name() + " at " + position);
  }
  return places.empty() ? "" : fmt::format(", with {}", fmt::join(places, " and "));
}

void Platform::end(const Ending& ending) {
  recall_cores();
  if (ending.at > scheduler_.last_cycle_of_run() || (ending_ && ending_->at <= ending.at)) {
    last_work_ = std::max(last_work_, ending.at);
    return;
  }
  scheduler_.stop_after(ending.at);
  ending_ = ending;
  if (ending.cause == nullptr) return;
  if (auto* core = dynamic_cast<DebuggableCore*>(ending.cause->model))
    core->note_failure(ending.at, ending.reason, ending.message);
}

MasterState* Platform::running_core() {
  const std::optional<std::size_t> index = scheduler_.running_master();
  return index && masters_->all()[*index].program != nullptr ? &masters_->all()[*index] : nullptr;
}

std::vector<MasterState*> Platform::concerned(Cycle& at) {
  recall_cores();
  const MasterState* const core = running_core();
  std::vector<MasterState*> masters =
      core != nullptr ? masters_->running(core->program) : masters_->measured();
  for (const MasterState* master : masters) {
    if (master != core) at = std::max(at, master->region->last_charged_cycle());
  }
  return masters;
}

void Platform::exit(Cycle at, std::int64_t exit_code) {
  const std::optional<std::size_t> caller = scheduler_.running_master();
  if (caller) masters_->all()[*caller].has_exited = true;
  const std::vector<MasterState*> cores = concerned(at);
  if (running_core() == nullptr) return end({at, StopReason::exit, "", exit_code});

  for (MasterState* core : cores) finish(*core, at, exit_code);
  end_if_all_finished();
  for (const MasterState* core : cores) {
    if (core->finished_at.value_or(never) >= scheduler_.last_cycle_of_run()) continue;
    scheduler_.stop_master_after(static_cast<std::size_t>(core - masters_->all().data()),
                                 *core->finished_at);
  }
}

void Platform::stop(Cycle at, StopReason reason, std::string message) {
  if (reason == StopReason::limit && instruction_limit_is_default()) {
    message += " (the default; set max_instructions or max_cycles for more)";
  }
  std::optional<std::size_t> cause = scheduler_.running_master();
  if (const std::optional<MasterId> served = ActingFor::master()) cause = *served;
  const bool is_failure = reason == StopReason::fault || reason == StopReason::alarm;
  stop_because_of(is_failure && cause ? &masters_->all().at(*cause) : nullptr, at, reason,
                  std::move(message));
}

void Platform::stop_because_of(const MasterState* cause, Cycle at, StopReason reason,
                               std::string message) {
  recall_cores();
  const MasterState* const core = running_core();
  // A core whose program has exited gets bus errors for its last transfers. They are no fault.
  if (core != nullptr && core->finished_at.value_or(never) < at && reason != StopReason::alarm)
    return;
  if (core != nullptr && masters_->measured().size() > 1 && !message.empty())
    message = core->model->name() + ": " + message;
  // The run cannot end in a cycle that a core has already gone past.
  end({std::max(at, masters_->last_charged_cycle()), reason, std::move(message), std::nullopt,
       cause});
}

void Platform::when_flagged(const std::atomic<bool>& flag, std::function<void(Cycle)> action) {
  scheduler_.when_flagged(flag, [this, action = std::move(action)](Cycle now) {
    action(std::max(now, masters_->last_charged_cycle()));
  });
}

void Platform::cut_short(Cycle at, std::string message) {
  recall_cores();
  end({std::max(at, masters_->last_charged_cycle()), StopReason::limit, std::move(message)});
}

void Platform::raise_alarm(const Alarm& alarm) {
  recall_cores();
  Alarm named = alarm;
  named.master = master_of(alarm.master);
  if (result_.alarms.size() < max_alarms_kept) result_.alarms.push_back(named);
  for (Observer* observer : observers()) observer->alarm_raised(named);
  for (RunListener* listener : listeners_) listener->alarm_raised(named);
  const MasterState* const taker = masters_->all().at(named.master).alarm_taker;
  if (alarm.action == AlarmAction::trap && taker != nullptr && !taker->has_returned &&
      taker->finished_at.value_or(never) >= alarm.cycle) {
    taker->core->trap_alarm(named);
  } else if (alarm.action != AlarmAction::log) {
    stop_because_of(&masters_->all().at(named.master), alarm.cycle, StopReason::alarm,
                    fmt::format("{} at {:#x} in {}", alarm.reason, alarm.address, alarm.component));
  }
}

Model* Platform::find(std::string_view component) const {
  const auto found = modules_.find(component);
  return found == modules_.end() ? nullptr : &found->second->model();
}

}  // namespace sealsim

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>

#include "campaign/single_trial.hpp"
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "config/files.hpp"
#include "platform/result_json.hpp"
#include "platform/run.hpp"
#include "platform/trace_writer.hpp"
#include "platform/vcd_writer.hpp"
#include "report/text_table.hpp"

namespace sealsim {
namespace {

Job load_job(const ConfigArguments& arguments, const std::string& program) {
  if (arguments.config.ends_with(".elf")) {
    argument(arguments.config)
        .reject("the config", "expected a config, such as zhang2021, before the program");
  }
  const auto config = load_config(arguments);
  return prepare(config, load_program(*config, argument(program)));
}

void protect_inputs(const Job& job, const std::string& output) {
  std::vector<std::string> inputs = job.config->paths();
  inputs.push_back(job.config->origin());
  if (job.program) inputs.push_back(job.program->path);
  for (const std::string& input : inputs) {
    std::error_code not_comparable;
    if (std::filesystem::equivalent(input, output, not_comparable)) {
      argument(output).reject("an output", "the run reads that file: expected another path");
    }
  }
}

/// A monitor's log and dump are outputs too.
void protect_inputs_from_attack(const Job& clean, const Job& attacked) {
  std::vector<std::string> added = attacked.config->paths();
  for (const std::string& path : clean.config->paths()) added.erase(std::ranges::find(added, path));
  for (const std::string& path : added) protect_inputs(clean, path);
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

void print_verdict(const std::vector<TrialFact>& facts) {
  TextTable table;
  for (const TrialFact& fact : facts) table.add({fact.name, fact.value});
  fmt::print(stderr, "attack\n{}", table.plain("  "));
}

void write_json(const Json& json, const std::string& path) {
  const File file = path == "-" ? nullptr : open_file(path, "w");
  std::FILE* stream = file ? file.get() : stdout;
  std::fputs(json_text(json).c_str(), stream);
  finish_writing(stream, file ? path : "standard output");
}

}  // namespace

int run_command(RunArguments arguments) {
  if (!arguments.max_cycles.empty()) {
    arguments.config.assignments.push_back("max_cycles=" + arguments.max_cycles);
  }
  const Job clean = load_job(arguments.config, arguments.program);
  require_runnable(clean);
  std::optional<SingleTrial> trial;
  if (arguments.attack) trial.emplace(arguments.config, clean, *arguments.attack);
  const Job& job = trial ? trial->job() : clean;
  if (trial) protect_inputs_from_attack(clean, job);
  for (const auto& output : {arguments.json_path, arguments.trace_path, arguments.vcd_path}) {
    protect_inputs(job, output);
  }
  // Fails before a long run, not after it, and keeps an older result until there is a new one.
  if (!arguments.json_path.empty() && arguments.json_path != "-") {
    open_file(arguments.json_path, "a");
  }

  std::FILE* console = arguments.json_path == "-" ? stderr : stdout;
  RunOptions options{
      .console = [&](std::string_view text) { std::fwrite(text.data(), 1, text.size(), console); }};
  std::optional<TraceWriter> trace;
  if (!arguments.trace_path.empty()) {
    options.observers.push_back(&trace.emplace(
        TraceWriter::Options{arguments.trace_path, arguments.trace_disassembly,
                             arguments.trace_symbols ? job.program.get() : nullptr}));
  }
  std::optional<VcdWriter> waves;
  if (!arguments.vcd_path.empty()) {
    options.port_observer =
        &waves.emplace(VcdWriter::Options{arguments.vcd_path, arguments.vcd_first,
                                          arguments.vcd_cycles, job.config->platform().clock});
    options.observers.push_back(options.port_observer);
  }

  const Result result = run(job, options);

  std::fflush(console);
  const std::vector<TrialFact> facts = trial ? trial->judge(result) : std::vector<TrialFact>{};
  if (!arguments.json_path.empty()) {
    Json json = result_json(job, result);
    for (const auto& [name, kind, value] : facts) {
      json["attack"][name] = kind == TrialFact::Kind::text ? Json(value) : Json::parse(value);
    }
    write_json(json, arguments.json_path);
  }
  if (trace) trace->finish();
  if (waves) waves->finish();
  print_warnings(result.warnings);
  fmt::print(stderr, "{}", summary(result, arguments.all_stats));
  if (trial) print_verdict(facts);
  return result.succeeded() ? status_success : status_failure;
}

int check_command(const ConfigArguments& arguments, const std::string& program) {
  const Job job = load_job(arguments, program);
  write_json(config_json(*job.config), "-");
  print_warnings(job.warnings);
  for (const Review::Fact& fact : job.facts) {
    fmt::print(stderr, "{} = {} {}\n", fact.name, fact.value, fact.unit);
  }
  return status_success;
}

}  // namespace sealsim

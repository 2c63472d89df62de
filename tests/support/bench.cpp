#include "support/bench.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "config/json_reader.hpp"
#include "config/plugins.hpp"
#include "platform/result_json.hpp"
#include "sealsim/core.hpp"
#include "support/process.hpp"

namespace sealsim::test {
namespace {

const std::map<std::string, Script>* current_scripts = nullptr;

class Scripted final : public Core {
 public:
  struct Params : ModelParams {
    Link next{this, "next", "", "where its transfers go"};
    [[nodiscard]] Roles roles() const override {
      return {.target = false, .master = true, .interrupt_lines = 32};
    }
  };

  Scripted(ModelContext& context, const Params& params)
      : Core(context), master_{context.simulation(), context.connect(params.next)} {}

  Cycle run() override {
    current_scripts->at(name())(master_);
    return master_.last_word;
  }
  void set_interrupt(unsigned line, bool level, Cycle at) override {
    master_.interrupts.push_back({line, level, at});
  }

 private:
  Master master_;
};

template <class Enum>
Enum named(const Json& name) {
  int index = 0;
  while (name_of(static_cast<Enum>(index)) != name.get<std::string>()) ++index;
  return static_cast<Enum>(index);
}

Finding finding_of(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) return value.get<std::string>();
  return value.get<std::int64_t>();
}

Outcome outcome_of(Json json) {
  Outcome outcome;
  outcome.console = json["console"];
  json.erase("console");
  json.erase("host");
  outcome.json = json_text(json);
  outcome.stop = named<StopReason>(json["stop"]);
  outcome.message = json["message"];
  if (!json["exit_code"].is_null()) outcome.exit_code = json["exit_code"].get<std::int64_t>();
  json["cycles"].get_to(outcome.cycles);
  json["instructions"].get_to(outcome.instructions);
  json["total_cycles"].get_to(outcome.total_cycles);
  json["region_start"].get_to(outcome.region_start);
  json["reports"].get_to(outcome.reports);
  json["output"]["bytes"].get_to(outcome.console_bytes);
  json["output"]["crc32"].get_to(outcome.console_crc32);
  json["warnings"].get_to(outcome.warnings);
  json["histograms"].get_to(outcome.histograms);
  for (const auto& [name, value] : json["stats"].items()) {
    outcome.stats[name] = value.is_null() ? std::nullopt : std::optional(value.get<double>());
  }
  for (const auto& [cause, cycles] : json["cpi_stack"].items()) {
    outcome.cpi_stack.emplace_back(cause, cycles.get<Cycle>());
  }
  for (const Json& alarm : json["alarms"]) {
    outcome.alarms.push_back({alarm["cycle"], alarm["component"],
                              std::stoull(alarm["address"].get<std::string>(), nullptr, 16),
                              alarm["reason"], named<AlarmAction>(alarm["action"])});
  }
  for (const auto& [component, findings] : json["findings"].items()) {
    for (const auto& [name, value] : findings.items()) {
      outcome.findings[component][name] = finding_of(value);
    }
  }
  return outcome;
}

}  // namespace

Response Master::transport(const Request& request) {
  const Response response = port.transport(request);
  last_word = std::max(last_word, response.last_word);
  return response;
}

Response Master::read(Address address, std::size_t size, Cycle at, AccessKind kind) {
  bytes.assign(size, 0);
  return transport({.address = address, .data = bytes, .at = at, .kind = kind});
}

Response Master::write(Address address, std::vector<std::uint8_t> data, Cycle at) {
  return transport({.command = Command::write, .address = address, .data = data, .at = at});
}

std::shared_ptr<const Config> make_config(const std::string& config,
                                          const std::vector<std::string>& set) {
  if (registry().find(Model::family_name, "script") == nullptr) {
    registry().add<Scripted>("script", "A master that runs a test's function");
  }
  if (config.find('{') == std::string::npos) return load_config({config, set});
  std::vector<Override> overrides(set.size());
  std::ranges::transform(set, overrides.begin(), parse_override);
  Node document = parse_json(config, std::make_shared<const Source>(Source{"test.json", ""}));
  return std::make_shared<const Config>(expand_document(std::move(document), ""), overrides);
}

Cycle Outcome::stall(const std::string& cause) const {
  for (const auto& [name, stalled] : cpi_stack) {
    if (name == cause) return stalled;
  }
  throw std::out_of_range(cause);
}

Outcome simulate(const Bench& bench) {
  const auto config = make_config(bench.config, bench.set);
  const Job job = prepare(config, load_program(*config, argument(bench.program)));
  const std::string text = in_child([&] {
    current_scripts = &bench.scripts;
    std::string console;
    RunOptions options = bench.options;
    options.console = [&](std::string_view more) { console += more; };
    try {
      Json json = result_json(job, run(job, options));
      json["console"] = console;
      return json_text(json);
    } catch (const InputError& error) {
      return json_text(error.what());
    }
  });
  if (text.empty()) throw std::runtime_error("the simulation crashed");
  const Json answer = Json::parse(text);
  if (answer.is_string()) throw InputError(answer.get<std::string>());
  return outcome_of(answer);
}

}  // namespace sealsim::test

// On seeded random memory paths, every read returns what a plain array would, words never share a
// cycle on a bus, and no cycle depends on the components' names or on whether links carry TLM-2.0
// payloads.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "config/files.hpp"
#include "sealsim/cache_port.hpp"
#include "sealsim/pipelining.hpp"
#include "sealsim/short_cuts.hpp"
#include "support/bench.hpp"

namespace sealsim::test {
namespace {

using Json = nlohmann::json;

// The shared range lies between the masters' own, so that their prefetches run into it.
constexpr AddressRange own_ranges[] = {{0, 1_KiB}, {1536, 512}};  // NOLINT(*-c-arrays)
constexpr AddressRange shared{1_KiB, 512};
constexpr AddressRange flag{4_KiB, 256};  ///< Uncached. Its first byte counts the hand-overs.
constexpr std::uint8_t hand_overs = 6;

/// Gives each role a name. Names decide the order of components and of the kernel's threads.
class Naming {
 public:
  explicit Naming(unsigned seed) : random_(seed) {}

  std::string operator()(const std::string& role) {
    const auto letter = static_cast<char>('a' + (random_() % 26));
    return names_.try_emplace(role, fmt::format("{}_{}", letter, role)).first->second;
  }

 private:
  std::mt19937 random_;
  std::map<std::string, std::string> names_;
};

class RandomPlatform {
 public:
  RandomPlatform(unsigned seed, const std::string& scheme, Naming& name)
      : random_(seed), name_(name) {
    add("memory", memory());
    if (one_in(3))
      stack("delay", {{"type", "fixed_latency"},
                      {"extra_read_cycles", pick({0, 5})},
                      {"extra_write_cycles", pick({0, 9})},
                      {"outstanding", outstanding()}});
    if (one_in(3)) stack("pins", bus());
    add_buffers("off_chip");
    stack("secure", {{"type", "secure_memory"},
                     {"scheme", scheme},
                     {"size", "64KiB"},
                     {"write_buffer", write_buffer()},
                     {"outstanding", outstanding()},
                     {"burst_bytes", pick({0, 4096})}});
    add_buffers("on_chip");
    if (one_in(4)) stack("l2", cache());
    stack("bus", bus());
    for (const std::string master : {"m0", "m1"}) {
      front_ = name_("bus");
      add_buffers(master);
      if (master == "m0" || one_in(2)) stack(master + "_cache", cache());
      stack(master, {{"type", "script"}});
    }
  }

  [[nodiscard]] std::string config() const { return Json{{"components", components_}}.dump(); }

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }
  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[random_() % values.size()];
  }
  int outstanding() { return pick({1, 2, 8}); }

  void add(const std::string& role, Json component) {
    front_ = name_(role);
    components_[front_] = std::move(component);
  }
  /// Puts a component in front of the latest one.
  void stack(const std::string& role, Json component) {
    if (component["type"] == "bus") {
      component["targets"] = Json::array({{{"to", front_}}});
    } else {
      component["next"] = front_;
    }
    add(role, std::move(component));
  }

  Json memory() {
    if (one_in(5)) return {{"type", "psram"}, {"lanes", 8}};
    return {{"type", pick({"ssram", "sdram", "multiport_sram"})}, {"outstanding", outstanding()}};
  }
  Json bus() {
    return {{"type", "bus"},
            {"width", pick({2, 4, 4, 16})},
            {"outstanding", outstanding()},
            {"arbitration", pick({"first-come", "round-robin"})},
            {"priority", Json::array({name_("m0"), name_("m1")})}};
  }
  Json write_buffer() {
    return {{"depth", pick({0, 1, 2, 16})},
            {"hold_cycles", pick({0, 4, 300})},
            {"reads", pick({"pass", "pass", "wait"})},
            {"forwarding", !one_in(4)}};
  }
  Json prefetch() {
    return {{"policy", pick({"none", "next-line", "next-line", "stream"})},
            {"degree", pick({1, 2, 4})}};
  }
  static Json uncached() { return Json::array({{{"base", flag.base}, {"size", flag.size}}}); }
  Json cache() {
    return {{"type", "cache"},
            {"size", 256},
            {"ways", pick({1, 2})},
            {"fill_bytes", pick({16, 64})},
            {"hit_cycles", pick({0, 1, 3})},
            {"write_policy", pick({"write-back", "write-through"})},
            {"miss_registers", pick({0, 1, 4})},
            {"write_buffer", write_buffer()},
            {"prefetch", prefetch()},
            {"uncached", uncached()}};
  }
  void add_buffers(const std::string& place) {
    for (const std::string number : {"1", "2"}) {
      if (!one_in(3)) continue;
      const bool posts = one_in(2);
      Json buffer = posts ? write_buffer() : prefetch();
      buffer["type"] = posts ? "write_buffer" : "prefetcher";
      buffer["outstanding"] = outstanding();
      if (!posts) buffer["line"] = pick({8, 16, 64});
      stack(place + number, buffer);
    }
  }

  std::mt19937 random_;
  Naming& name_;
  Json components_;
  std::string front_;
};

/// A master that works in its own range, and in the shared one while it is its turn.
class Worker {
 public:
  Worker(Master& master, unsigned index, unsigned seed, std::vector<std::uint8_t>& plain,
         Model* cache)
      : master_(master),
        index_(index),
        random_(seed + index),
        plain_(plain),
        cache_(dynamic_cast<CachePort*>(cache)),
        slots_(1 + (random_() % 4)) {}

  void run() {
    for (unsigned turn = index_; turn < hand_overs; turn += 2) {
      while (read_flag() != turn) work_in(own_ranges[index_]);
      for (int step = 0; step < 12; ++step) work_in(step % 3 == 0 ? own_ranges[index_] : shared);
      flush_shared();
      std::vector<std::uint8_t> next{static_cast<std::uint8_t>(turn + 1)};
      send({Command::write, flag.base, next});
    }
    master_.last_word = master_.simulation.empty_caches(std::max(now_, slots_.idle_at()));
    master_.simulation.report((digest_ * 2) + index_);
  }

 private:
  void send(Request request) {
    request.at = now_;
    master_.simulation.reach(now_);
    const Response response = master_.transport(request);
    EXPECT_TRUE(response.ok());
    EXPECT_GE(response.first_word, request.at);
    EXPECT_GT(response.accepts_at(), request.at);
    slots_.hold_until(response.last_word);
    now_ = std::max(response.accepts_at(), slots_.room_at());
    for (const Cycle cycle : {response.first_word, response.last_word, response.waits.bus}) {
      digest_ = ((digest_ * 31) + static_cast<std::uint64_t>(cycle)) % 1'000'000'007;
    }
  }

  unsigned read_flag() {
    std::vector<std::uint8_t> value(1);
    send({Command::read, flag.base, value});
    now_ = std::max(now_, slots_.idle_at());
    return value[0];
  }

  /// A few adjacent transfers, up or down, so that streams form.
  void work_in(AddressRange range) {
    const std::size_t size = random_() % 2 == 0 ? 16 : 1 + (random_() % 70);
    const bool descends = random_() % 4 == 0;
    Address address = align_down(range.base + (random_() % range.size), size == 16 ? 16 : 1);
    for (int step = 0; step < 5 && range.contains({address, size}); ++step) {
      access({address, size});
      address = descends ? address - size : address + size;
      if (random_() % 3 == 0) now_ += static_cast<Cycle>(random_() % 40);
    }
  }

  void access(AddressRange range) {
    const std::span expected = std::span(plain_).subspan(range.base, range.size);
    const unsigned choice = random_() % 12;
    if (choice < 4) std::ranges::generate(expected, [&] { return random_(); });
    std::vector<std::uint8_t> bytes(expected.begin(), expected.end());
    if (choice < 4) return send({Command::write, range.base, bytes});

    std::ranges::fill(bytes, 0xee);
    if (choice == 4) {
      master_.simulation.reach(now_);
      EXPECT_TRUE(master_.port.debug_transport({Command::read, range.base, bytes}));
    } else {
      send({.address = range.base,
            .data = bytes,
            .wanted = static_cast<std::uint32_t>(random_() % range.size)});
    }
    EXPECT_TRUE(std::ranges::equal(bytes, expected))
        << fmt::format("m{} read {} bytes at {:#x} in cycle {}, choice {}", index_, range.size,
                       range.base, now_, choice);
  }

  /// As firmware does before it starts a DMA transfer. Nothing is invalidated afterwards.
  void flush_shared() {
    now_ = std::max(now_, slots_.idle_at());
    for (Address address = shared.base; cache_ != nullptr && address < shared.end();
         address += 16) {
      master_.simulation.reach(now_);
      CachePort::Line* const line = cache_->probe(address);
      if (line == nullptr) continue;
      const auto written =
          cache_->maintain(CachePort::Maintenance::write_back_and_invalidate, *line, now_);
      if (written) now_ = written->last_word + 1;
    }
  }

  Master& master_;
  unsigned index_;
  std::mt19937 random_;
  std::vector<std::uint8_t>& plain_;
  CachePort* cache_;
  TransferSlots slots_;
  Cycle now_ = 0;
  std::uint64_t digest_ = 0;
};

struct BusChecker final : Observer {
  void transferred(std::string_view bus, const Request& request,
                   const Response& response) override {
    auto& [requested, last_word] = latest.try_emplace(std::string(bus), -1, -1).first->second;
    EXPECT_GT(request.at, std::exchange(requested, request.at)) << bus;
    EXPECT_GT(response.first_word, std::exchange(last_word, response.last_word)) << bus;
  }
  std::map<std::string, std::pair<Cycle, Cycle>> latest;
};

/// Every statistic by role, and a digest of each master's cycles.
std::map<std::string, double> run_case(const std::string& scheme, unsigned seed,
                                       unsigned naming_seed) {
  Naming name(naming_seed);
  Bench bench{RandomPlatform(seed, scheme, name).config()};
  SCOPED_TRACE(fmt::format("seed {}: {}", seed, bench.config));
  std::vector<std::uint8_t> plain(2_KiB);
  for (const unsigned index : {0U, 1U}) {
    const std::string role = fmt::format("m{}", index);
    bench.scripts[name(role)] = [&, index, cache = name(role + "_cache")](Master& master) {
      Worker(master, index, seed, plain, master.simulation.find(cache)).run();
    };
  }
  BusChecker checker;
  bench.options.observers.push_back(&checker);
  bench.options.inspect = [&](Simulation& simulation) {
    std::vector<std::uint8_t> seen(plain.size());
    simulation.find(name("bus"))->debug_transport({.data = seen});
    EXPECT_TRUE(seen == plain) << "emptying leaves no write behind";
  };
  const Outcome outcome = simulate(bench);
  EXPECT_EQ(outcome.stop, StopReason::exit) << outcome.message;
  EXPECT_TRUE(outcome.alarms.empty());

  std::map<std::string, double> figures;
  for (const auto& [statistic, value] : outcome.stats) {
    figures[statistic.substr(2)] = value.value_or(-1);
    if (!statistic.ends_with(".issued")) continue;
    const std::string prefix = statistic.substr(0, statistic.rfind('.') + 1);
    EXPECT_EQ(value, outcome.stat(prefix + "useful") + outcome.stat(prefix + "late") +
                         outcome.stat(prefix + "useless"));
  }
  for (const std::uint64_t report : outcome.reports) {
    figures[fmt::format("digest of m{}", report % 2)] = static_cast<double>(report);
  }
  return figures;
}

TEST(MemoryPath, ActsAsAPlainArrayUnderEverySchemeWhateverTheNames) {
  const char* scale = std::getenv("SEALSIM_FUZZ_SCALE");  // NOLINT(concurrency-mt-unsafe)
  const int cases = 2 * (scale != nullptr ? std::stoi(scale) : 1);
  unsigned seed = 0;
  for (const std::string& scheme : shipped_documents("schemes")) {
    for (int repeat = 0; repeat < cases && !HasFailure(); ++repeat) {
      ++seed;
      short_cuts().direct_calls = true;
      const auto figures = run_case(scheme, seed, 1);
      short_cuts().direct_calls = false;
      for (const auto& [figure, value] : run_case(scheme, seed, 1 + seed)) {
        ASSERT_EQ(value, figures.at(figure))
            << figure << " depends on the names or the links, with seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace sealsim::test

// A cache's contents and its traffic to the next level, with no SystemC.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sealsim/cache_port.hpp"
#include "sealsim/early_release.hpp"
#include "sealsim/output_port.hpp"
#include "sealsim/stats.hpp"
#include "sealsim/transfer.hpp"

namespace sealsim {

enum class Replacement : std::uint8_t { lru, fifo, random };

struct CacheSettings {
  CachePort::Geometry geometry;
  Replacement replacement = Replacement::lru;
  std::uint64_t seed = 1;
  std::vector<AddressRange> uncached{};
};

class CacheLines : public CachePort {
 public:
  /// Told of a write-back that failed. After a bus error it is expected to stop the run.
  using OnFailure = std::function<void(const Request&, const Response&)>;

  CacheLines(CacheSettings settings, Target& next, StatGroup* stats, OnFailure on_failure);

  [[nodiscard]] bool is_cached(Address address) const final;
  [[nodiscard]] bool displaces_dirty(Address address) final;
  Response write_back_victims(Address address, Cycle at) final;
  Response fill(Address address, Cycle at, AccessKind kind, Privilege privilege) final;
  Cycle abandon_fill(Cycle now, Cycle last_word) final;
  Response pass(const Request& request) final;
  std::optional<Response> maintain(Maintenance operation, Line& line, Cycle at,
                                   std::uint32_t wanted = 0) final;
  void count(const Counts& counts) final;

  /// A transfer from a master that has no CachePort. Its `at` is the cycle of the tag comparison.
  Response access(const Request& request);
  [[nodiscard]] bool is_all_uncached(AddressRange range) const;
  /// Whether it has every line of an aligned range.
  [[nodiscard]] bool holds(AddressRange range);
  bool debug_access(const Request& request);
  /// Writes back and invalidates every line. The response covers all the writes.
  Response empty(Cycle at);
  /// A write for each dirty line.
  [[nodiscard]] std::vector<Request> dirty_lines();
  /// Drops the clean lines that may hold the bytes of a write which memory did not take.
  void forget_failed_write(AddressRange range);

  /// Puts buffers between the lines and the next level.
  void set_next(Target& next) { next_ = OutputPort(next); }
  /// Names the next level, if it can end a burst early.
  void set_early_release(EarlyRelease* next) { early_release_ = next; }

 private:
  static constexpr std::uint32_t word_bytes = 4;

  /// The access that a fill is for.
  struct Miss {
    Address address = 0;
    Cycle at = 0;
    AccessKind kind = AccessKind::data;
    Privilege privilege = Privilege::machine;
    bool is_prefetch = false;
    MasterId master = running_master;
  };

  /// What a fill did to one line. The bytes that it held are in `displaced_bytes_`.
  struct Displacement {
    Line* line = nullptr;
    Address old_base = no_line;
    Address new_base = no_line;
    std::uint64_t old_stamp = 0;
  };

  /// The line of its set that the one at `base` would replace, or null if the set holds it.
  [[nodiscard]] Line* victim_in(std::span<Line> set, Address base) const {
    if (set.size() != 1) return victim_among(set, base);
    return set.front().base == base ? nullptr : set.data();
  }
  /// A group's lines lie in adjacent sets.
  static std::span<Line> set_after(std::span<Line> set) {
    return {set.data() + set.size(), set.size()};
  }
  [[nodiscard]] Line* victim_among(std::span<Line> set, Address base) const;
  Response fill_for(const Miss& miss);
  Response write_back_and_read_group(const Miss& miss);
  Response write_back_and_read_line(const Miss& miss, Line& line);
  /// Adds to a fill what the write-back before it has cost, or fails with it.
  template <class Read>
  static Response read_after(const Response& written, const Miss& miss, Read read);
  Response read_line(const Miss& miss, Line& line);
  Response read_group(const Miss& miss);
  /// Brings the group into `burst_`, from which `install` takes one line.
  Response read_burst(const Miss& miss);
  void install(Line& line, Address base, Cycle ready, AccessKind kind);

  Response write_back_victims_for(Address address, Cycle at, MasterId master);
  Response write_back_group(Address member, std::uint32_t wanted, Cycle at,
                            MasterId master = running_master);
  /// The same for a dirty line that is a group by itself.
  Response write_back_line(Line& line, std::uint32_t wanted, Cycle at, MasterId master);
  Response write_back(const Request& write);

  Response access_lines(const Request& request);
  Response access_line(const Request& part);
  /// Turns the response of a fill into that of the read which missed.
  void forward_fill(const Request& read, Cycle line_ready, Response& response);
  void store(const Request& part, Line& line);
  void invalidate(Line& line);

  CacheSettings settings_;
  bool has_one_place_for_a_fill_;  ///< It is direct mapped, and fills single lines.
  OutputPort next_;
  OnFailure on_failure_;
  std::vector<std::uint8_t> burst_;
  EarlyRelease* early_release_ = nullptr;
  std::vector<Displacement> displacements_;  ///< One place for each line of a group.
  std::size_t displaced_lines_ = 0;          ///< How many of those the latest fill has used.
  std::vector<std::uint8_t> displaced_bytes_;
  Cycle fetch_last_word_ = 0;
  std::uint64_t fills_so_far_ = 0;  ///< Unlike the counter, never reset: it drives random choices.

  Counter reads_;
  Counter read_misses_;
  Counter writes_;
  Counter write_misses_;
  Counter fills_;
  Counter write_backs_;
  Formula read_hit_rate_;
  Formula write_hit_rate_;
};

}  // namespace sealsim

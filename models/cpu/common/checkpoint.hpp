// A copy of the state that a core's private work changes, from which that work can be undone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "sealsim/cache_port.hpp"
#include "sealsim/stats.hpp"

namespace sealsim {

/// Its owner first lists what to include, all of which has to stay at its address. It copies
/// everything instead of logging changes, so that the code which does the work needs no part in it.
class Checkpoint {
 public:
  template <class... Objects>
  void include(Objects&... objects) {
    (include_one(objects), ...);
  }
  /// The order in which a cache's lines were used. LineBackups keeps what stores change in them.
  void include_order_of_use(CachePort& cache);

  void save();
  void restore();
  /// How much memory save() goes through.
  [[nodiscard]] std::size_t cost_in_bytes() const;

 private:
  template <class Object>
  void include_one(Object& object) {
    static_assert(std::is_trivially_copyable_v<Object>);
    include_bytes(std::as_writable_bytes(std::span(&object, 1)));
  }
  template <class Element>
  void include_one(std::vector<Element>& elements) {
    static_assert(std::is_trivially_copyable_v<Element>);
    include_bytes(std::as_writable_bytes(std::span(elements)));
  }
  void include_one(Counter& counter) { counters_.push_back({&counter}); }
  void include_bytes(std::span<std::byte> bytes);

  struct SavedWord {
    std::byte* place;
    std::uint64_t value = 0;
  };
  struct SavedCounter {
    Counter* counter;
    std::uint64_t value = 0;
  };
  struct SavedStamps {
    std::span<CachePort::Line> lines;
    std::vector<std::uint64_t> values;
  };

  std::vector<SavedWord> words_;  ///< Of objects that are too small to be worth a call of memcpy.
  std::vector<std::span<std::byte>> places_;
  std::vector<std::byte> copy_;  ///< Of all places, one after another.
  std::vector<SavedCounter> counters_;
  std::vector<SavedStamps> stamps_;
};

}  // namespace sealsim

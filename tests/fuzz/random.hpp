// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace sealsim::test {

class Random {
 public:
  void seed(std::uint64_t seed) { engine_.seed(seed); }

  std::uint64_t bits() { return engine_(); }
  std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  bool one_in(std::uint64_t count) { return below(count) == 0; }
  /// Of at most `width` bits, each length being as likely, and often at or beside a power of two.
  std::uint64_t number(unsigned width) {
    const std::uint64_t power = std::uint64_t{1} << below(width);
    return one_in(2) ? power + below(power) : power - below(2);
  }

  template <class Items>
  auto pick(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return std::data(items)[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace sealsim::test

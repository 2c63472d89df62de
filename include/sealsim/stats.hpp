// Statistics. Declare each one as a member of your model, and the framework resets and reports it:
//
//     Counter misses_{this, "misses", "reads that missed"};
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sealsim {

class Stat;

/// A set of statistics with a common name prefix. Every Model is one. Add a nested group to get
/// names such as "dma.bursts".
class StatGroup {
 public:
  StatGroup() = default;
  StatGroup(StatGroup* parent, const std::string& name)
      : root_(parent->root_), prefix_(parent->prefix_ + name + ".") {}
  StatGroup(const StatGroup&) = delete;
  StatGroup& operator=(const StatGroup&) = delete;
  ~StatGroup() = default;

  /// Every statistic under the outermost group. Each must live as long as that group is read.
  [[nodiscard]] const std::vector<Stat*>& statistics() const { return root_->statistics_; }

 private:
  friend class Stat;
  StatGroup* root_ = this;
  std::string prefix_;
  std::vector<Stat*> statistics_;
};

class Stat {
 public:
  Stat(StatGroup* group, const std::string& name, std::string meaning, std::string unit);
  Stat(const Stat&) = delete;
  Stat& operator=(const Stat&) = delete;
  virtual ~Stat() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& meaning() const { return meaning_; }
  [[nodiscard]] const std::string& unit() const { return unit_; }
  virtual void reset() = 0;

 private:
  std::string name_;
  std::string meaning_;
  std::string unit_;
};

class Counter final : public Stat {
 public:
  Counter(StatGroup* group, const std::string& name, std::string meaning,
          std::string unit = "count")
      : Stat(group, name, std::move(meaning), std::move(unit)) {}

  void operator++() { ++value_; }
  template <class Integer>
  void operator+=(Integer amount) {
    value_ += static_cast<std::uint64_t>(amount);
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }
  void reset() override { value_ = 0; }

 private:
  std::uint64_t value_ = 0;
};

/// A value computed when results are taken, such as a rate. If `compute` returns nullopt, the
/// result has null.
class Formula final : public Stat {
 public:
  using Compute = std::function<std::optional<double>()>;
  Formula(StatGroup* group, const std::string& name, std::string meaning, std::string unit,
          Compute compute)
      : Stat(group, name, std::move(meaning), std::move(unit)), compute_(std::move(compute)) {}

  [[nodiscard]] std::optional<double> value() const { return compute_(); }
  void reset() override {}

 private:
  Compute compute_;
};

/// part / whole, or nothing when `whole` is zero.
std::optional<double> ratio(std::uint64_t part, std::uint64_t whole);

/// Reports NAME.count, NAME.mean and NAME.max, and its buckets. Values below 256 are kept
/// exactly, and larger ones are rounded down to their four leading bits.
class Histogram final : public Stat {
 public:
  Histogram(StatGroup* group, const std::string& name, std::string meaning,
            std::string unit = "cycles")
      : Stat(group, name, std::move(meaning), std::move(unit)) {}

  void add(std::int64_t value) {
    const auto sample = static_cast<std::uint64_t>(value);
    if (sample < exact_buckets_) [[likely]] {
      ++counts_[sample];
    } else {
      ++bucket_for(sample);
    }
    ++count_;
    sum_ += sample;
    max_ = std::max(max_, sample);
  }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t sum() const { return sum_; }
  [[nodiscard]] std::uint64_t max() const { return max_; }
  /// The lowest value of each bucket that is not empty, with its count.
  [[nodiscard]] std::map<std::uint64_t, std::uint64_t> buckets() const;
  void reset() override;

 private:
  /// Makes room for it if need be.
  std::uint64_t& bucket_for(std::uint64_t sample);

  std::vector<std::uint64_t> counts_;
  std::uint64_t exact_buckets_ = 0;  ///< How many of those hold one value each.
  std::uint64_t count_ = 0;
  std::uint64_t sum_ = 0;
  std::uint64_t max_ = 0;
};

}  // namespace sealsim

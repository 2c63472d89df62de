#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <random>

#include "protection/parts/parts.hpp"
#include "protection/parts/split_trees/split_format.hpp"
#include "sealsim/protection/parts.hpp"

namespace sealsim::protection {
namespace {

/// Packs a power of two of units, each with `counters` counters, into a block.
void pack_counters(SchemeShape& shape, const Param<Count>& bits, std::size_t counters) {
  const std::size_t unit_bits = counters * bits;
  shape.counters_per_unit = counters;
  shape.counter_bits = static_cast<unsigned>(bits);
  if (shape.counter_room != 0) {
    shape.units_per_block = std::bit_floor(8 * shape.counter_room / unit_bits);
    if (shape.units_per_block == 0) {
      bits.reject(fmt::format("a unit's counters must fit the {} bytes of a metadata line",
                              shape.counter_room));
    }
  }
  shape.counter_block_bits = shape.units_per_block * unit_bits;
}

/// Counters of one width, side by side.
class PackedCounters : public Freshness {
 public:
  void read(ByteView block, std::size_t slot, std::span<std::uint64_t> counters) const final {
    if (bits_ == 8) {
      std::copy_n(&block[slot * per_unit_], per_unit_, counters.begin());
      return;
    }
    for (std::size_t i = 0; i < per_unit_; ++i) counters[i] = get(block, slot, i);
  }

 protected:
  explicit PackedCounters(const SchemeShape& shape)
      : bits_(shape.counter_bits), per_unit_(shape.counters_per_unit) {}

  [[nodiscard]] std::size_t per_unit() const { return per_unit_; }
  [[nodiscard]] std::uint64_t limit() const { return largest(bits_); }
  [[nodiscard]] std::uint64_t get(ByteView block, std::size_t slot, std::size_t index) const {
    return get_bits(block, ((slot * per_unit_) + index) * bits_, bits_);
  }
  /// Keeps the bits that fit.
  void put(ByteSpan block, std::size_t slot, std::size_t index, std::uint64_t value) const {
    const std::size_t field = (slot * per_unit_) + index;
    if (bits_ == 8) {
      block[field] = static_cast<std::uint8_t>(value);
    } else {
      put_bits(block, field * bits_, bits_, value);
    }
  }

 private:
  unsigned bits_;
  std::size_t per_unit_;
};

class Timestamps final : public PackedCounters {
 public:
  enum class Source : std::uint8_t { own, global };
  enum class Per : std::uint8_t { unit, block };

  struct Params : CounterParams {
    Param<Count> bits{this, "bits", 32, "the width of a timestamp", between(1, 64)};
    Choice<Source> source{this,
                          "source",
                          Source::own,
                          "own: a timestamp counts its own writes; global: it takes the next value "
                          "of one shared counter",
                          {"own", "global"}};
    Choice<Per> per{this,
                    "per",
                    Per::unit,
                    "whether there is a timestamp for each unit, or for each 16-byte block",
                    {"unit", "block"}};

    void describe(SchemeShape& shape) const override {
      pack_counters(shape, bits, per == Per::block ? divide_up(shape.unit_bytes, block_bytes) : 1);
      if (source == Source::global && shape.counters_per_unit > largest(shape.counter_bits)) {
        bits.reject(fmt::format("one write takes {} values, so at least {} bits are needed",
                                shape.counters_per_unit, std::bit_width(shape.counters_per_unit)));
      }
      shape.counters_count_up = source == Source::own;
    }
  };
  Timestamps(const PartContext& context, const Params& params)
      : PackedCounters(context.shape), global_(params.source == Source::global) {}

  Step advance(ByteSpan block, std::size_t slot, bool may_wrap) override {
    const std::uint64_t last = global_ ? last_issued_ : get(block, slot, 0);
    const std::uint64_t taken = global_ ? per_unit() : 1;
    const Step step{.overflowed = limit() - last < taken};
    if (step.overflowed && !may_wrap) return step;
    for (std::size_t i = 0; i < per_unit(); ++i) put(block, slot, i, last + 1 + (global_ ? i : 0));
    last_issued_ = (last + taken) & limit();
    return step;
  }

 private:
  bool global_;
  std::uint64_t last_issued_ = 0;
};

/// PE-ICE's random values, from a generator that the key seeds.
class Nonces final : public PackedCounters {
 public:
  struct Params : FreshnessParams {
    Param<Count> bits{this, "bits", 8, "the width of each random value", between(1, 64)};

    void describe(SchemeShape& shape) const override {
      pack_counters(shape, bits, 1);
      shape.counters_repeat = true;
      if (bits < 64) {
        shape.weaknesses.push_back(
            fmt::format("replay by chance, since a random value of {} bits recurs", bits.value()));
      }
    }
  };
  Nonces(const PartContext& context, const Params& /*params*/)
      : PackedCounters(context.shape), random_(get_bits(context.keys.derive("nonces"), 0, 64)) {}

  Step advance(ByteSpan block, std::size_t slot, bool /*may_wrap*/) override {
    put(block, slot, 0, random_());
    return {};
  }

 private:
  std::mt19937_64 random_;
};

/// One major counter for a block of units and a minor one for each. A minor's overflow advances
/// the major and clears every minor.
class SplitCounters final : public Freshness {
 public:
  struct Params : CounterParams {
    Param<Count> major_bits{this, "major_bits", 64,
                            "the width of the major counter, which a block's units share",
                            between(1, 64)};
    Param<Count> minor_bits{this, "minor_bits", 7, "the width of each unit's minor counter",
                            between(1, 32)};

    void describe(SchemeShape& shape) const override {
      const std::size_t room = shape.counter_room != 0 ? shape.counter_room : shape.line_bytes;
      if (major_bits + minor_bits > 8 * room) {
        major_bits.reject(fmt::format("with a minor, it must fit the {} bytes of a line", room));
      }
      shape.counters_per_unit = 1;
      shape.counter_bits =
          static_cast<unsigned>(std::min<std::uint64_t>(64, major_bits + minor_bits));
      shape.units_per_block = std::bit_floor(((8 * room) - major_bits) / minor_bits);
      shape.counter_block_bits = major_bits + (shape.units_per_block * minor_bits);
      shape.counters_count_up = true;
    }
  };
  SplitCounters(const PartContext& context, const Params& params)
      : format_{static_cast<unsigned>(params.major_bits), static_cast<unsigned>(params.minor_bits),
                context.shape.units_per_block},
        largest_major_(largest(context.shape.counter_bits - format_.minor_bits)) {}

  [[gnu::flatten]] void read(ByteView block, std::size_t slot,
                             std::span<std::uint64_t> counters) const override {
    counters[0] = format_.read(block, slot);
  }

  Step advance(ByteSpan block, std::size_t slot, bool may_wrap) override {
    if (format_.increment_minor(block, slot)) return {};
    const std::uint64_t major = format_.major(block);
    const bool overflowed = major >= largest_major_;
    if (overflowed && !may_wrap) return {.overflowed = true};
    format_.reset(block, overflowed ? 0 : major + 1);
    return {.overflowed = overflowed, .regrouped = true};
  }

 private:
  SplitFormat format_;
  std::uint64_t largest_major_;  ///< An IV has room for only 64 bits of major and minor together.
};

}  // namespace

void register_freshness(Registry& registry) {
  registry.add<Timestamps>("timestamps", "A whole counter for each unit or block");
  registry.add<Nonces>("nonces", "A random value for each unit, drawn at every write");
  registry.add<SplitCounters>("split-counters",
                              "A shared major counter and a minor one for each unit");
}

}  // namespace sealsim::protection

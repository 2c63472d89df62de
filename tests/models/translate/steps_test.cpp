// Each kind of step, as host code, against plain arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "cpu/translate/translator.hpp"
#include "fuzz/random.hpp"
#include "sealsim/short_cuts.hpp"

namespace sealsim::translate {
namespace {

using Value = std::uint64_t;

constexpr Position start{0x100};
const Exit done{.to = {0x200}, .cycles = 1, .stop = Reason::unusual};

Value value_of(const Operand& operand) {
  Value value = operand.constant;
  if (!operand.is_constant()) std::memcpy(&value, operand.variable, operand.bytes);
  return value;
}

void assign(const Operand& operand, Value value) {
  std::memcpy(const_cast<void*>(operand.variable), &value, operand.bytes);
}

__int128_t as_signed(Value value, Width width) {
  return width == Width::word ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

__int128_t as_unsigned(Value value, Width width) {
  return width == Width::word ? static_cast<std::uint32_t>(value) : value;
}

bool holds(const Condition& condition) {
  const auto convert = condition.relation >= Relation::less_unsigned ? as_unsigned : as_signed;
  const __int128_t a = convert(value_of(condition.a), condition.width);
  const __int128_t b = convert(value_of(condition.b), condition.width);
  return std::array{a == b, a != b,  (a < b), a >= b,  (a > b),
                    a <= b, (a < b), a >= b,  (a > b), a <= b}[static_cast<std::size_t>(
      condition.relation)];
}

void evaluate(const Compute& step) {
  const unsigned bits = step.width == Width::word ? 32 : 64;
  const auto a = static_cast<__uint128_t>(as_unsigned(value_of(step.a), step.width));
  const auto b = static_cast<__uint128_t>(as_unsigned(value_of(step.b), step.width));
  const __int128_t signed_a = as_signed(value_of(step.a), step.width);
  const __int128_t signed_b = as_signed(value_of(step.b), step.width);
  const auto count = static_cast<unsigned>(b % bits);
  const auto whole = [](auto value) { return static_cast<__uint128_t>(value); };
  const auto index = static_cast<std::size_t>(step.operation);
  const __uint128_t result = std::array{a,
                                        a + b,
                                        a - b,
                                        a & b,
                                        a | b,
                                        a ^ b,
                                        a << count,
                                        a >> count,
                                        whole(signed_a >> count),
                                        (a >> count) | (a << (bits - count)),
                                        a * b,
                                        whole((signed_a * signed_b) >> bits),
                                        (a * b) >> bits,
                                        whole(static_cast<std::int8_t>(a)),
                                        whole(static_cast<std::int16_t>(a))}[index];
  const __int128_t kept = as_signed(static_cast<Value>(result), step.width);
  if (step.carry) assign(*step.carry, result >> bits != 0 ? 1 : 0);
  if (step.signed_overflow) {
    __int128_t exact = signed_a * signed_b;
    if (step.operation == Operation::add) exact = signed_a + signed_b;
    if (step.operation == Operation::subtract) exact = signed_a - signed_b;
    assign(*step.signed_overflow, exact != kept ? 1 : 0);
  }
  assign(step.result, static_cast<Value>(kept));
}

Value mix(Value a, Value b, Value c) noexcept { return (a * 3) + (b * 5) + c; }

/// More than the host has registers, of every size.
struct Variables {
  std::array<Value, 10> doublewords;
  std::array<std::uint32_t, 4> words;
  std::array<std::uint16_t, 2> halfwords;
  std::array<std::uint8_t, 2> bytes;
  std::array<std::uint8_t, 2> flags;

  bool operator==(const Variables&) const = default;
};

class Steps : public testing::Test {
 protected:
  void SetUp() override {
    short_cuts() = {.eager_translation = true};
    if (HostCode::make({&near, {}, nullptr, &jumps}, *std::make_unique<RecentBlocks>()) == nullptr)
      GTEST_SKIP() << "this host has no translator";
  }

  Stop run(const Block& block, GuestMemory memory = {}, Cycle limit = 1000) {
    Translator translator({&near, std::move(memory), nullptr, &jumps},
                          [&block](Position) { return block; });
    return translator.run(start, 0, limit);
  }

  Operand any_variable() {
    Variables& set = random.one_in(4) ? *far : near;
    const auto one_of = [this](auto& array) { return variable(array[random.below(array.size())]); };
    return random.pick({one_of(set.doublewords), one_of(set.doublewords), one_of(set.doublewords),
                        one_of(set.words), one_of(set.halfwords), one_of(set.bytes)});
  }
  Value any_value() { return random.one_in(2) ? random.number(64) : -random.number(64); }
  Operand any_operand() {
    if (random.one_in(10)) return variable(near.flags[random.below(2)]);
    return random.one_in(5) ? constant(any_value()) : any_variable();
  }
  Width any_width() { return random.pick({Width::word, Width::doubleword}); }
  Condition any_condition() {
    return {static_cast<Relation>(random.below(10)), any_width(), any_operand(), any_operand()};
  }

  /// Adds a random step to `block`, and carries it out. Returns false if it leaves the block.
  bool add_step(Block& block) {
    const Operand result = any_variable();
    const std::uint64_t kind = random.below(20);
    if (kind == 0) {
      const Compare step{result, any_condition()};
      block.steps.emplace_back(step);
      assign(result, holds(step.condition) ? 1 : 0);
    } else if (kind == 1) {
      const Select step{result, any_condition(), any_operand(), any_operand()};
      block.steps.emplace_back(step);
      assign(result, value_of(holds(step.condition) ? step.if_true : step.if_false));
    } else if (kind == 2) {
      const std::array arguments{any_operand(), any_operand(), any_operand()};
      block.steps.emplace_back(Call{mix, arguments, result});
      assign(result, mix(value_of(arguments[0]), value_of(arguments[1]), value_of(arguments[2])));
    } else if (kind == 3) {
      const Condition condition = any_condition();
      const bool leaves = random.one_in(4);
      block.steps.emplace_back(
          ExitIf{holds(condition) == leaves ? condition : condition.negated(), done});
      return !leaves;
    } else {
      Compute step{static_cast<Operation>(random.below(15)), any_width(), result,
                   random.one_in(3) ? result : any_operand(),
                   random.one_in(5) ? result : any_operand()};
      const bool adds = step.operation == Operation::add || step.operation == Operation::subtract;
      if (adds && random.one_in(2)) step.carry = variable(near.flags[0]);
      if ((adds || step.operation == Operation::multiply) && random.one_in(2))
        step.signed_overflow = variable(near.flags[1]);
      block.steps.emplace_back(step);
      evaluate(step);
    }
    return true;
  }

  test::Random random;
  Variables near{};
  /// A static lies too far from the heap for a 32-bit displacement.
  Variables* far = [] {
    static Variables variables{};
    return &variables;
  }();
  JumpHistory jumps;
};

TEST_F(Steps, RandomBlocksComputeWhatArithmeticDoes) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    random.seed(seed);
    for (int count = 0; count < 60; ++count) assign(any_variable(), any_value());
    const std::pair before(near, *far);
    Block block{.steps = {}, .end = done};
    while (block.steps.size() < 60 && add_step(block)) {
    }
    if (block.steps.size() < 60) block.end.to.pc = 0x300;
    const std::pair expected(near, *far);
    std::tie(near, *far) = before;
    ASSERT_EQ(run(block).at, done.to) << seed;
    ASSERT_TRUE(std::pair(near, *far) == expected) << seed;
  }
}

TEST_F(Steps, AccessesFollowTheByteOrderAndMissAtTheEdges) {
  std::array<std::uint8_t, 16> bytes{0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88};
  const std::array<std::uint8_t, 4> marks{0, 0, 1, 2};
  const Operand value = variable(near.doublewords[0]);
  const Exit missed{.to = start, .stop = Reason::access};
  const auto hits = [&](Access::Kind kind, std::uint8_t size, std::int32_t offset, bool is_big) {
    const Block block{{Access{kind, size, value, constant(0xfffff000), offset, missed}}, done};
    const FlatMemory memory{{0xfffff000, bytes.size()}, bytes.data(), {marks.data(), 2, 2}};
    return run(block, {.is_big_endian = is_big, .flat = {memory}}).reason != Reason::access;
  };
  using enum Access::Kind;
  const auto load = [&](Access::Kind kind, std::uint8_t size, bool is_big) {
    return hits(kind, size, 0, is_big) ? value_of(value) : 0;
  };
  EXPECT_EQ(load(load_signed, 1, true), 0xffffffffffffff81);
  EXPECT_EQ(load(load_signed, 2, true), 0xffffffffffff8182);
  EXPECT_EQ(load(load_unsigned, 2, true), 0x8182);
  EXPECT_EQ(load(load_unsigned, 2, false), 0x8281);
  EXPECT_EQ(load(load_signed, 4, false), 0xffffffff84838281);
  EXPECT_EQ(load(load_unsigned, 4, true), 0x81828384);
  EXPECT_EQ(load(load_unsigned, 8, true), 0x8182838485868788);

  EXPECT_TRUE(hits(store, 2, 8, true) && hits(store, 2, 10, false));
  EXPECT_EQ((std::array{bytes[8], bytes[9], bytes[10], bytes[11]}),
            (std::array<std::uint8_t, 4>{0x87, 0x88, 0x88, 0x87}));
  EXPECT_FALSE(hits(store, 1, 12, false));
  EXPECT_FALSE(hits(store, 8, 8, false));
  EXPECT_TRUE(hits(load_unsigned, 4, 12, false));
  EXPECT_FALSE(hits(load_unsigned, 4, 2, false));
  EXPECT_FALSE(hits(load_unsigned, 1, 16, false));
  EXPECT_FALSE(hits(load_unsigned, 1, -1, false));
}

TEST_F(Steps, ALoopCountsItsEventsAndStopsBeforeTheLimit) {
  Exit again{.to = start, .cycles = 3};
  again.tally.front() = 1;
  again.tally.back() = 2;
  const Block loop{{Delay{constant(2), 4}, Call{mix}}, again};
  // A round takes 5 cycles and may take 7, so the last begins in cycle 90.
  const Stop stop = run(loop, {}, 102);
  EXPECT_EQ(stop.reason, Reason::out_of_time);
  EXPECT_EQ(stop.now, 95);
  EXPECT_EQ(stop.tally.front(), 19);
  EXPECT_EQ(stop.tally.back(), 38);
}

TEST_F(Steps, JumpsAreNotedAsTheHistoryNotesThem) {
  JumpHistory expected;
  Block block{.steps = {}, .end = done};
  for (int count = 0; count < 50; ++count) {
    const Address from = 0x80000000 + (2 * random.below(2));
    const Address to = 2 * random.below(2);
    expected.add(from, to);
    block.steps.emplace_back(NoteJump{from, constant(to)});
  }
  run(block);
  EXPECT_TRUE(std::ranges::equal(jumps.list(), expected.list(), [](TakenJump a, TakenJump b) {
    return a.from == b.from && a.to == b.to;
  }));
}

TEST_F(Steps, TranslationRestsForAWhileIfCodeKeepsChanging) {
  short_cuts() = {};
  const auto cycle_of_first_rest = [this](Cycle cycles_in_block) {
    Exit end = done;
    end.cycles = cycles_in_block;
    Translator translator({&near, {}, nullptr, &jumps}, [&](Position) { return Block{{}, end}; });
    for (Cycle now = 0; now < 1'000'000; ++now) {
      if (now % 1000 == 0) translator.forget_all();
      translator.run(start, now, now + 1000);
      if (translator.is_on(now)) continue;
      EXPECT_TRUE(translator.is_on(now + 1'000'000'000));
      return now;
    }
    return never;
  };
  EXPECT_NE(cycle_of_first_rest(1), never);
  EXPECT_EQ(cycle_of_first_rest(500), never);
}

TEST_F(Steps, TranslationStartsAgainWhenItsMemoryIsFull) {
  int translations = 0;
  const Operand sum = variable(far->doublewords[0]);
  assign(sum, 0);
  Translator translator({&near, {}, nullptr, &jumps}, [&](Position position) {
    ++translations;
    Block block{std::vector<Step>(1000, Call{mix, {constant(position.pc), {}, sum}, sum}), done};
    return block;
  });
  constexpr Address blocks = 300;
  for (Address pc = 0; pc < 2 * blocks;) {
    if (translator.run({pc}, 0, 10).reason != Reason::cold) pc += 2;
  }
  EXPECT_GT(translations, blocks);
  EXPECT_EQ(value_of(sum), 1000 * 3 * blocks * (blocks - 1));
}

}  // namespace
}  // namespace sealsim::translate

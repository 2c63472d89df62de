// The address map, storage, warnings and refusals.
#include <algorithm>

#include "protection/schedule/port.hpp"
#include "rig.hpp"

namespace sealsim::test {
namespace {

std::string refusal(const std::string& scheme, const Settings& settings) {
  return input_error([&] { const Rig rig(scheme, settings); });
}

/// Each region's range, with 'p' if it is protected and 'w' if it is writable.
std::string map_of(const Rig& rig) {
  std::string map;
  for (const auto& region : rig.layout().regions()) {
    map += std::to_string(region.shape.range.end()) + (region.is_protected ? "p" : "") +
           (region.shape.writable ? "w " : " ");
  }
  return map;
}

TEST(Storage, VaslinsEquation1) {
  const Settings paper{"size=512KB",
                       R"(regions=[{"base": 0, "size": "256KB", "rights": "read-only"}])"};
  const Rig crc32("otp-crc32", paper);
  EXPECT_EQ(crc32.stat("storage.counter_bytes"), 32_KiB);
  EXPECT_EQ(crc32.stat("storage.tag_bytes"), 64_KiB);
  EXPECT_EQ(crc32.stat("storage.off_chip_bytes"), 0);
  EXPECT_EQ(crc32.stat("storage.total_bytes"), 608_KiB);
  EXPECT_EQ(crc32.stat("storage.overhead_percent"), 18.75);
  EXPECT_EQ(Rig("otp-crc8", paper).stat("storage.total_bytes"), 672_KiB);
  EXPECT_EQ(Rig("pe-ice", paper).stat("storage.total_bytes"), 776_KiB);
}

TEST(Storage, FollowsFromEachLayout) {
  const auto percent = [](const std::string& scheme, const std::string& fact) {
    return 100 * Rig(scheme).stat("storage." + fact + "_bytes") / 16_MiB;
  };
  EXPECT_EQ(percent("none", "total"), 0);
  EXPECT_EQ(percent("xts", "total"), 100);
  EXPECT_EQ(percent("zhang2021", "off_chip"), 25);
  EXPECT_EQ(percent("zhang2021", "on_chip"), 6.25);
  EXPECT_EQ(percent("xom", "off_chip"), 50);
  EXPECT_NEAR(percent("aegis", "tree"), 100.0 / 3, 0.01);
  EXPECT_NEAR(percent("bonsai", "off_chip"), 12.5 + (100.0 / 64 * 8 / 7), 0.01);
  EXPECT_NEAR(percent("sgx", "off_chip"), 12.5 + (12.5 * 8 / 7), 0.01);
  EXPECT_EQ(Rig("bonsai").stat("storage.on_chip_bytes"), 2_KiB + 64);
}

TEST(Regions, EachHasItsOwnSchemeAndKey) {
  Rig rig("aes-direct", {"size=4KiB", R"(regions=[
      {"base": 1024, "size": 1024, "key": "000102030405060708090a0b0c0d0e0f"},
      {"base": 512, "size": 256, "scheme": "none"},
      {"base": 3072, "size": 1024, "scheme": "aes-direct"},
      {"base": 2048, "size": 64, "scheme": {"extends": "gcm", "unit": 16}}])"});
  EXPECT_EQ(map_of(rig), "512pw 768w 1024pw 2048pw 2112pw 3072pw 4096pw ");
  const Data block = from_hex("00112233445566778899aabbccddeeff");
  for (const Address address : {0, 512, 768, 1024, 3072}) rig.write(address, block);
  EXPECT_EQ(rig.off_chip({512, 16}), block);
  EXPECT_EQ(rig.off_chip({1024, 16}), from_hex("69c4e0d86a7b0430d8cdb78070b4c55a"));
  EXPECT_EQ(rig.off_chip({0, 16}), rig.off_chip({768, 16}));
  EXPECT_NE(rig.off_chip({0, 16}), rig.off_chip({1024, 16}));
  EXPECT_NE(rig.off_chip({0, 16}), rig.off_chip({3072, 16}));
  EXPECT_EQ(rig.locate(2048).unit.size, 16U);
  EXPECT_EQ(rig.layout().regions()[4].parameters.at("authenticator.tag_size"), "8");
}

TEST(Regions, RightsRefuseAWholeTransferButNotTheLoader) {
  Rig rig("otp-crc32", {R"(regions=[{"base": 64, "size": 64, "rights": "read-only"},
                                    {"base": 128, "size": 64, "executable": false}])"},
          nullptr, "32MiB", [](Rig& empty) { empty.debug_write(64, counting(64)); });
  EXPECT_EQ(rig.write(32, counting(64, 1)).status, Status::bus_error);
  EXPECT_EQ(rig.debug_read(32, 32), Data(32));
  EXPECT_TRUE(rig.read(64, 64).ok());
  EXPECT_EQ(rig.bytes, counting(64));
  Data word(4);
  EXPECT_TRUE(rig.transport({.address = 124, .data = word, .kind = AccessKind::fetch}).ok());
  EXPECT_FALSE(rig.transport({.address = 128, .data = word, .kind = AccessKind::fetch}).ok());
  EXPECT_TRUE(rig.read(128, 4).ok());
  EXPECT_EQ(rig.stat("refusals"), 2);
}

TEST(Regions, AWriteBackMayCarryUnchangedConstants) {
  for (const std::string scheme : {"otp-crc32", "pe-ice", "none"}) {
    Rig rig(scheme, {R"(regions=[{"base": 32, "size": 64, "rights": "read-only"}])"}, nullptr,
            "32MiB", [](Rig& empty) { empty.debug_write(32, counting(64, 32)); });
    EXPECT_TRUE(rig.write(0, counting(64)).ok());
    EXPECT_TRUE(rig.write(64, counting(64, 64)).ok());
    EXPECT_EQ(rig.stat("traffic.data.writes"), 2);
    EXPECT_TRUE(rig.read(0, 128).ok());
    EXPECT_EQ(rig.bytes, counting(128));
    EXPECT_EQ(rig.write(32, counting(64, 32)).status, Status::bus_error);
  }
}

TEST(Regions, WritableCodeIsProtectedLikeData) {
  // As in an ELF file whose sections mix code and data, or that has only one segment.
  Program program;
  program.segments = {{0, Data(2048), {0, 2048}}};
  program.code = {{0, 2048}};
  program.read_only = {{128, 128}, {512, 64}};
  const Rig mixed("zhang2021", {"size=4KiB"}, &program);
  EXPECT_EQ(map_of(mixed), "128pw 256w 512pw 576w 4096pw ");
  EXPECT_CONTAINS(mixed.warnings(), "marks code as writable");
  program.read_only = program.code;
  EXPECT_EQ(Rig("zhang2021", {}, &program).warnings(), Rig("zhang2021").warnings());
}

TEST(Regions, TheProgramCannotReachMetadata) {
  Rig rig("zhang2021");
  EXPECT_TRUE(rig.read(16_MiB - 4, 4).ok());
  EXPECT_EQ(rig.read(16_MiB - 2, 4).status, Status::bus_error);
  EXPECT_FALSE(rig.model->debug_transport({.address = rig.locate(0).tag.base, .data = rig.bytes}));
}

TEST(Regions, CodeIsSplitOffButNeverTakesDataWithIt) {
  Program program;
  program.segments = {{100, Data(900), {100, 900}}};
  program.code = {{100, 200}};
  program.read_only = {{100, 400}};
  const Settings size{"size=4KiB"};
  EXPECT_EQ(map_of(Rig("zhang2021", size, &program)), "64pw 256w 4096pw ");
  EXPECT_EQ(map_of(Rig("otp-crc32", size, &program)), "128pw 480p 4096pw ");
  EXPECT_EQ(map_of(Rig("zhang2021-hardened", size, &program)), "4096pw ");
}

TEST(Regions, AHugeTreeIsWalkedButNeverBuilt) {
  Rig rig("aegis", {"size=4GiB"}, nullptr, "8GiB");
  rig.write(4_GiB - 64, counting(64));
  rig.empty_cache();
  EXPECT_TRUE(rig.read(4_GiB - 64, 64).ok());
  EXPECT_EQ(rig.bytes, counting(64));
  // 4^13 units lie under 12 levels off chip, each read for the write and again for the read.
  EXPECT_EQ(rig.locate(0).tree.size(), 12U);
  EXPECT_GE(rig.stat("traffic.tree.reads"), 24);
  EXPECT_EQ(rig.stat("metadata_cache.tree12.write_backs"), 1);
}

TEST(Warnings, NameTheAttack) {
  const auto warnings = [](const std::string& scheme, const Settings& settings = {}) {
    return Rig(scheme, settings).warnings();
  };
  for (const char* sound : {"zhang2021-hardened", "gcm", "aegis", "bonsai", "sgx"}) {
    EXPECT_EQ(warnings(sound), "") << sound;
  }
  EXPECT_CONTAINS(warnings("gcm", {R"(scheme.authenticator={"type": "enciphered-hash"})"}),
                  "restoring an old value");
  EXPECT_CONTAINS(warnings("none"), "snooping, spoofing, relocation and replay");
  const std::string read_only = R"(regions=[{"base": 0, "size": "16MiB", "rights": "read-only"}])";
  EXPECT_CONTAINS(warnings("none", {read_only}), "snooping, spoofing and relocation");
  EXPECT_CONTAINS(warnings("zhang2021", {"scheme.freshness.on_overflow=re-key"}), "262144 units");
  EXPECT_CONTAINS(warnings("zhang2021"), "forgery from known plaintext");
  EXPECT_CONTAINS(warnings("zhang2021"), "8-bit counter wraps");
  EXPECT_CONTAINS(warnings("zhang2021"), "changing code");
  EXPECT_CONTAINS(warnings("otp-crc32"), "polynomial");
  EXPECT_CONTAINS(warnings("otp-crc32"), "share one pad");
  EXPECT_CONTAINS(warnings("otp-crc8"), "spoofing by chance");
  EXPECT_CONTAINS(warnings("pe-ice"), "replay by chance");
  EXPECT_CONTAINS(warnings("xts"), "spoofing, relocation and replay, since no data are checked");
  EXPECT_CONTAINS(warnings("xts", {read_only}), "admits spoofing and relocation, since no data");
  const std::string partly = R"(regions=[{"base": 0, "size": "1MiB", "rights": "read-only"}])";
  EXPECT_EQ(warnings("xts", {partly}), warnings("xts"));
  EXPECT_CONTAINS(warnings("bonsai", {"scheme.tree=null"}), "replay, since");
  EXPECT_CONTAINS(warnings("gcm", {"scheme.freshness=null"}), "pad reuse");
  EXPECT_CONTAINS(warnings("gcm", {"scheme.cipher=null"}), "snooping");
  EXPECT_CONTAINS(warnings("gcm", {"scheme.release=before-check"}), "before the check");
  EXPECT_CONTAINS(warnings("aegis", {"scheme.freshness.source=own"}), "wound back");
  EXPECT_CONTAINS(warnings("xom", {"scheme.freshness=timestamps"}), "does not cover the counter");
}

TEST(Warnings, NameTwoSchemesOnOneKey) {
  const auto warnings = [](const std::string& region) {
    return Rig("gcm", {R"(regions=[{"base": 64, "size": 64, )" + region + "}]"}).warnings();
  };
  const std::string same_key = R"("key": "2b7e151628aed2a6abf7158809cf4f3c")";
  EXPECT_CONTAINS(warnings(R"("scheme": "bonsai", )" + same_key), "0x0 and 0x40 have different");
  EXPECT_EQ(warnings(R"("scheme": "gcm", )" + same_key), "");
  EXPECT_EQ(warnings(R"("scheme": "bonsai")"), "");
}

TEST(Warnings, NameTwoControllersOnOneKey) {
  const auto shared = [](const Settings& settings) {
    const Outcome outcome = simulate({.config = R"({"components": {
        "m": {"type": "script", "next": "bus"},
        "bus": {"type": "bus", "targets": [{"to": "a"}, {"base": "1GiB", "to": "b"}]},
        "a": {"type": "secure_memory", "scheme": "gcm", "next": "low"}, "low": {"type": "ssram"},
        "b": {"type": "secure_memory", "scheme": "sgx", "next": "high"}, "high": {"type": "ssram"}}})",
                                      .set = settings,
                                      .scripts = {{"m", [](Master& /*master*/) {}}}});
    return std::ranges::count_if(outcome.warnings, [](const std::string& warning) {
      return contains(warning, "shares a key");
    });
  };
  EXPECT_EQ(shared({}), 1);
  EXPECT_EQ(shared({"b.key=000102030405060708090a0b0c0d0e0f"}), 0);
  EXPECT_EQ(shared({"a.scheme=none"}), 0);
}

TEST(Regions, MemoryThatIsNotThereReadsAsZero) {
  struct Nothing : Target {
    Response transport(const Request& request) override { return Response::error(request); }
    bool debug_transport(const Request& /*request*/) override { return false; }
  } nothing;
  StatGroup stats;
  protection::Port port(&stats, nothing);
  std::array<std::uint8_t, 2> timed{1, 2};
  port.transfer(Command::read, AccessKind::data, 0, timed, 0);
  EXPECT_EQ(timed, (std::array<std::uint8_t, 2>{}));
}

TEST(Refusals, GiveThePlaceAndTheReason) {
  const std::vector<std::tuple<std::string, Settings, std::string>> cases{
      {"zhang2021",
       {"size=30MiB"},
       "secure.size is 30MiB: 31457280 bytes for the program and 7864320 of metadata"},
      {"none", {"size=33MiB"}, "do not fit"},
      {"zhang2021", {"size=1000"}, "multiple of 64"},
      {"zhang2021", {"key=0123"}, "32, 64 or 128 hex digits"},
      {"esp32-xts", {"scheme.cipher.key_bits=64"}, "expected 0, 128 or 256"},
      {"esp32-xts", {"scheme.cipher.address=8"}, "multiple of 16"},
      {"esp32-xts", {"scheme.freshness=timestamps"}, "128 or 256 beside counters"},
      {"otfad", {"scheme.cipher.iv=0123"}, "16 hex digits"},
      {"otfad", {"scheme.cipher.address=0x10000004"}, "multiple of 16"},
      {"otfad", {"scheme.freshness=timestamps"}, "no room in its seed for a counter"},
      {"otfdec", {"scheme.unit=8"}, "the smallest unit that otfdec takes"},
      {"zhang2021", {"scheme.freshness.bits=33"}, "counter of 32 bits"},
      {"zhang2021", {"scheme.freshness.bits=2"}, "at least 3 bits"},
      {"zhang2021", {"scheme.cipher=ecb"}, "secure.scheme.authenticator is zhang-ghash: masks"},
      {"zhang2021", {"scheme.release=word-by-word"}, "in pieces"},
      {"zhang2021", {"scheme.tree=hash-tree"}, "\"cached\""},
      {"otp-crc8", {"scheme.authenticator.covers=64"}, "unit's 32 bytes"},
      {"otp-crc8", {"scheme.cipher.padding=00"}, "16 hex digits"},
      {"pe-ice", {"scheme.freshness.bits=32"}, "no room for the address"},
      {"sgx", {"scheme.tree.arity=16"}, "at most 8"},
      {"sgx", {"scheme.tree.covers=data"}, "unknown key"},
      {"aegis", {"scheme.tree.arity=2"}, "sha1 gives 1 to 20"},
      {"aegis", {"metadata_cache.size=32"}, "one line"},
      {"xts", {"scheme.unit=8"}, "at least 16 bytes, the smallest unit that xts takes"},
      {"zhang2021", {"scheme.unit=8"}, "the smallest unit that zhang-ghash takes"},
      {"xts", {"scheme.cipher.tweak_unit=8"}, "at least one AES block"},
      {"otp-crc8", {"scheme.buffered=true"}, "releases whole units"},
      {"sgx", {"pads_ahead=64"}, "keeps its counters off chip"},
      {"gcm", {"pads_ahead=64", "scheme.overlap=false"}, "only once the data have come"},
      {"gcm",
       {R"(regions=[{"base": 0, "size": 128}, {"base": 64, "size": 64}])"},
       "regions[1].base is 0x40: overlaps"},
      {"gcm", {R"(regions=[{"base": 0, "size": 64, "scheme": {"unit": 16}}])"}, "protect nothing"},
      {"gcm", {R"(regions=[{"base": "16MiB", "size": 64}])"}, "the controller's span"},
      {"gcm", {R"(regions=[{"base": 8, "size": 56, "scheme": "none"}])"}, "multiple of 32"},
      {"gcm",
       {R"(regions=[{"base": 0, "size": 56, "scheme": "none"}])"},
       "must end on a multiple of 32"},
  };
  for (const auto& [scheme, settings, reason] : cases)
    EXPECT_CONTAINS(refusal(scheme, settings), reason);
}

// Under sgx, eight units share a line of tags.
TEST(HugeRegion, StoresANeighbourOnlyWhenItIsUsedAndAsASmallRegionWould) {
  Rig small("sgx");
  Rig huge("sgx", {}, nullptr, "1GiB");
  for (Rig* rig : {&small, &huge}) {
    ASSERT_TRUE(rig->write(0x1040, counting(64)).ok());
    rig->empty_cache();
  }
  Data stored(64);
  huge.memory.bytes.read(0x1080, stored);
  EXPECT_EQ(stored, Data(64, 0xee));

  ASSERT_TRUE(huge.read(0x1080, 64).ok());
  EXPECT_EQ(huge.bytes, Data(64, 0));
  EXPECT_EQ(huge.debug_read(0x1040, 64), counting(64));
  EXPECT_EQ(huge.off_chip({0x1000, 256}), small.off_chip({0x1000, 256}));
  EXPECT_TRUE(huge.alarms.empty());

  // The first use of a unit must not repair its tag.
  huge.empty_cache();
  huge.flip(huge.locate(0x1140).tag.base);
  EXPECT_EQ(huge.read(0x1140, 64).status, Status::rejected);
}

}  // namespace
}  // namespace sealsim::test

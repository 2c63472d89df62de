#include "protection/params.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace sealsim::protection {
namespace {

void check_key(const HexBytes& key) {
  const std::size_t size = key.bytes().size();
  if (size != 16 && size != 32 && size != 64) key.reject("expected 32, 64 or 128 hex digits");
}

}  // namespace

void RegionParams::check() const {
  if (!key.empty()) check_key(key);
}

void MetadataCacheParams::check() const {
  if (size != 0 && size < line) {
    size.reject(fmt::format("expected 0, or at least one line of {} bytes", line.value()));
  }
}

void AesEngineParams::check() const {
  if (!core.chosen()) return;
  try {
    if (core->describe().encryption.interval < 1) {
      throw std::runtime_error("it describes an interval of less than one clock");
    }
  } catch (const std::runtime_error& error) {
    core.reject(error.what());
  }
}

EngineSpec AesEngineParams::spec_with_core(std::uint64_t platform_hertz) const {
  EngineSpec engine = spec(platform_hertz);
  if (core.chosen()) {
    const CoreTiming timing = core->describe().encryption;
    engine.latency = timing.latency;
    engine.measured_interval = timing.interval;
  }
  return engine;
}

void ControllerParams::check() const { check_key(key); }

std::uint64_t ControllerParams::span(const Wiring& wiring) const {
  if (size != 0 || next.empty()) return size;
  return align_down(wiring.extent(next) / 2, max_unit_bytes);
}

std::vector<Window> ControllerParams::windows(const Wiring& wiring) const {
  return {{.range = {0, span(wiring)}, .to = next.value()}};
}

}  // namespace sealsim::protection

#include "params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "plan.hpp"
#include "scheme.hpp"

namespace sealsim::protection {
namespace {

void check_key(const HexBytes& key) {
  const std::size_t size = key.bytes().size();
  if (size != 16 && size != 32) key.reject("expected 32 or 64 hex digits");
}

void add_storage_facts(Review& review, const std::vector<RegionPlan>& plans,
                       std::uint64_t cache_bytes) {
  Storage sum;
  for (const RegionPlan& plan : plans) plan.add_storage(sum);
  if (std::ranges::none_of(plans, &RegionPlan::uses_cache)) cache_bytes = 0;
  const std::uint64_t added = sum.off_chip + sum.on_chip + cache_bytes;

  const auto fact = [&](const char* name, std::uint64_t bytes) {
    review.facts.push_back(
        {fmt::format("storage.{}_bytes", name), static_cast<double>(bytes), "bytes"});
  };
  fact("data", sum.data);
  fact("tag", sum.tags);
  fact("counter", sum.counters);
  fact("tree", sum.tree);
  fact("cache", cache_bytes);
  fact("off_chip", sum.off_chip);
  fact("on_chip", sum.on_chip + cache_bytes);
  fact("total", sum.data + added);
  review.facts.push_back(
      {"storage.overhead_percent", 100 * ratio(added, sum.data).value_or(0), "percent"});
}

void warn_of_weaknesses(Review& review, const std::vector<RegionPlan>& plans) {
  std::vector<const SchemeParams*> schemes;
  for (const RegionPlan& plan : plans) {
    if (plan.is_protected() && std::ranges::count(schemes, plan.scheme) == 0) {
      schemes.push_back(plan.scheme);
    }
  }
  // An unprotected window beside protected memory is asked for, and needs no warning.
  if (schemes.empty()) {
    review.warnings.emplace_back(
        "no memory is protected, which admits snooping, spoofing, relocation and replay");
  }
  for (const SchemeParams* scheme : schemes) {
    std::vector<std::string> weaknesses;
    std::string name;
    for (const RegionPlan& plan : plans) {
      if (plan.scheme != scheme) continue;
      name = plan.scheme_name;
      for (const std::string& weakness : plan.shape.weaknesses) {
        if (std::ranges::count(weaknesses, weakness) == 0) weaknesses.push_back(weakness);
      }
    }
    if (weaknesses.empty()) continue;
    review.warnings.push_back(
        fmt::format("as configured, {} admits {}", name, fmt::join(weaknesses, "; ")));
  }
}

void warn_of_shared_keys(Review& review, const std::vector<RegionPlan>& plans) {
  std::map<std::vector<std::uint8_t>, const RegionPlan*> first_users;
  for (const RegionPlan& plan : plans) {
    if (!plan.is_protected()) continue;
    const RegionPlan& first = *first_users.try_emplace(plan.key, &plan).first->second;
    if (first.scheme == plan.scheme ||
        values_by_path(*first.scheme) == values_by_path(*plan.scheme)) {
      continue;
    }
    review.warnings.push_back(
        fmt::format("the regions at {:#x} and {:#x} have different schemes but one key, so the "
                    "ciphertext of one "
                    "may reveal the other's pads or hash key; give each a key of its own",
                    first.range().base, plan.range().base));
  }
  for (const auto& [name, params] : review.wiring.components()) {
    const auto* other = dynamic_cast<const ControllerParams*>(params);
    // Only one of each pair warns.
    if (other == nullptr || name >= review.component) continue;
    if (std::ranges::any_of(plan_regions(*other, review.wiring, name, review.program),
                            [&](const RegionPlan& plan) {
                              return plan.is_protected() && first_users.contains(plan.key);
                            })) {
      review.warnings.push_back(fmt::format(
          "it shares a key with {}, which admits pad reuse and relocation between the two; give "
          "each a key of its own",
          name));
    }
  }
}

/// Re-keying is simulated unit by unit, so a run that does it often takes a long time.
void warn_of_slow_rekeying(Review& review, const std::vector<RegionPlan>& plans) {
  for (const RegionPlan& plan : plans) {
    const unsigned bits = plan.shape.counter_bits;
    if (bits == 0 || bits > 16 || plan.range().size <= 1_MiB ||
        plan.scheme->freshness->overflow_action() != OverflowAction::rekey) {
      continue;
    }
    review.warnings.push_back(fmt::format(
        "each overflow of a {}-bit counter re-encrypts all {} units from {:#x} on, which is slow "
        "to simulate; a smaller size or region helps",
        bits, plan.units, plan.range().base));
  }
}

void warn_of_writable_code(Review& review, const std::vector<RegionPlan>& plans) {
  const bool sets_code_apart = std::ranges::any_of(plans, [](const RegionPlan& plan) {
    return plan.is_protected() && plan.scheme->code != CodePolicy::writable;
  });
  if (sets_code_apart && review.program != nullptr &&
      constant_code(*review.program) != review.program->code) {
    review.warnings.emplace_back(
        "the ELF file marks code as writable, so that code is protected like data; give it a "
        "read-only section or segment");
  }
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

void ControllerParams::check() const { check_key(key); }

std::uint64_t ControllerParams::span(const Wiring& wiring) const {
  if (size != 0 || next.empty()) return size;
  return align_down(wiring.extent(next) / 2, max_unit_bytes);
}

std::vector<Window> ControllerParams::windows(const Wiring& wiring) const {
  return {{.range = {0, span(wiring)}, .to = next.value()}};
}

void ControllerParams::review(Review& review) const {
  const auto plans = plan_regions(*this, review.wiring, review.component, review.program);
  add_storage_facts(review, plans, metadata_cache->size);
  warn_of_weaknesses(review, plans);
  warn_of_shared_keys(review, plans);
  warn_of_slow_rekeying(review, plans);
  warn_of_writable_code(review, plans);
}

}  // namespace sealsim::protection

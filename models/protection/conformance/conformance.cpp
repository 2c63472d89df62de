#include "protection/conformance/part_tester.hpp"
#include "protection/declared_engines.hpp"

namespace sealsim::protection {

PartTester::PartTester(const ControllerParams& params, const RegionPlan& region_plan,
                       std::vector<RuleResult>& results)
    : results_(results),
      plan(region_plan),
      engines{{&stats_, "aes", params.aes->spec()},
              {&stats_, "ghash", params.ghash->spec()},
              {&stats_, "hash", params.hash->spec()},
              {&stats_, "counters", params.counters->spec()}} {
  resources_.use_cipher_core(params.aes->core);
  for (const EngineDeclaration* declared : engines_of(*plan.scheme)) {
    resources_.add_engine(declared->name(), (*declared)->spec());
  }
}

RuleResult& PartTester::result_for(std::string_view rule) {
  const auto found = std::ranges::find_if(results_, [&](const RuleResult& result) {
    return result.rule == rule && result.part == called_;
  });
  if (found != results_.end()) return *found;
  return results_.emplace_back(RuleResult{called_, std::string(rule), {}});
}

std::vector<RuleResult> ControllerParams::test_parts(const Wiring& wiring,
                                                     const std::string& component) const {
  std::vector<RuleResult> results;
  for (const RegionPlan& region : plan_regions(*this, wiring, component, nullptr)) {
    if (!region.is_protected()) continue;
    std::vector<RegionPlan> uses{region};
    // A program's code would get a region of its own, in which the parts see no counters.
    if (region.shape.writable && region.scheme->code == CodePolicy::read_only) {
      RegionPlan& code = uses.emplace_back(region);
      code.shape =
          shape_of(*code.scheme, code.range(), false, metadata_cache->line, code.scheme_path);
      code.lay_out(code.range().end());
    }
    for (const RegionPlan& plan : uses) {
      PartTester tester(*this, plan, results);
      tester.run(test_unit_parts);
      if (plan.has_counters()) tester.run(test_freshness);
      if (plan.has_tree()) tester.run(test_tree);
    }
  }
  std::ranges::stable_sort(results, {}, &RuleResult::part);
  return results;
}

}  // namespace sealsim::protection

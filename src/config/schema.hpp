// JSON Schemas (draft 7) for editors, from declared parameters. Any file may be a patch on another,
// so nothing is required, and every value may be null.
#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/config_json.hpp"
#include "sealsim/registry.hpp"

namespace sealsim::schema {

/// A value of one of JSON Schema's `types`, with the keywords in `more`.
Json value(std::initializer_list<const char*> types, std::string_view meaning,
           const Json& more = Json::object());
/// The keywords of an object that has no keys but those of `properties`.
Json closed(const Json& properties);
/// The keywords that offer `names` for completion, and accept others, as from a plug-in.
Json offering(const std::vector<std::string>& names);
/// The keys that every file has. It may extend one in configs/`shipped_folder`.
Json file_keys(std::string_view shipped_folder);

class Writer {
 public:
  explicit Writer(const Registry& registry) : registry_(registry) {}

  /// A schema for each parameter, by name.
  Json keys_of(const ParamSet& params);
  /// Any member of a registered family, whose keys are checked once its "type" is known. It may
  /// also have `more_keys`, which must be the same in every call for that family.
  Json family(const std::string& name, const Json& more_keys = Json::object());
  /// The whole schema, with the definitions that `root` refers to.
  [[nodiscard]] std::string text(std::string_view title, const Json& root) const;

 private:
  Json value_of(const ParamBase& param);

  const Registry& registry_;
  std::set<std::string> defined_;
  Json definitions_ = Json::object();
};

std::string of_configs(const Registry& registry);

}  // namespace sealsim::schema

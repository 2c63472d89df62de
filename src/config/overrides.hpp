// Changes to a config, as from --set or a study's "set".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/node.hpp"

namespace sealsim {

struct Override {
  std::vector<std::string> path;
  Node value;
};

/// Splits "bus.targets[0].base" or "bus.targets.0.base"; `origin` is where it was written.
std::vector<std::string> split_path(std::string_view path, const Node& origin);
/// Reads the PATH=VALUE of a --set.
Override parse_override(std::string_view assignment);
/// Applies shorter paths and changes of type first, so that their order loses none of them.
void apply_overrides(Node& document, std::vector<Override> overrides);

/// The overrides in an object of paths and values; none for a null pointer.
std::vector<Override> read_settings(const Node* object);
void append(std::vector<Override>& settings, const std::vector<Override>& more);
/// Appends `changes`, and drops what they make meaningless: setting secure.scheme drops
/// secure.scheme.unit, and setting memory.type drops memory.size.
void supersede(std::vector<Override>& settings, const std::vector<Override>& changes);

}  // namespace sealsim

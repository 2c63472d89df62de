// The process's registry, filled through plug-ins' entry points.
#pragma once

#include <string>
#include <vector>

#include "config/node.hpp"
#include "sealsim/registry.hpp"

namespace sealsim {

/// Holds the built-in models, which are a plug-in too, and all that has been loaded since.
Registry& registry();

/// Loads a shared library and lets it register. Loading one again does nothing.
void load_plugin(const std::string& path);

/// The absolute paths in the "plugins" of a config or a study.
std::vector<std::string> plugin_paths(const Node& document);

/// The path of the library that holds the built-in models.
std::string builtin_plugin_path();

}  // namespace sealsim

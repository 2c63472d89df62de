// A config, preset or study file with all that it extends.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "config/node.hpp"

namespace sealsim {

inline constexpr int format_version = 1;
inline constexpr std::size_t max_extends_depth = 16;

// The folders of configs/.
inline constexpr std::string_view scheme_folder = "schemes";
inline constexpr std::string_view sweep_folder = "sweeps";
inline constexpr std::string_view attack_folder = "attacks";

/// Reads the file that `name` names: a path relative to where `name` was written, or else a file
/// shipped in configs/`shipped_folder`. "version" is checked, and "extends" followed and removed.
Node load_document(const Node& name, std::string_view shipped_folder);
/// The same for a document that is already parsed.
Node expand_document(Node document, std::string_view shipped_folder);

/// The names that configs/`shipped_folder` holds.
std::vector<std::string> shipped_documents(std::string_view shipped_folder);
std::string shipped_path(std::string_view shipped_folder, const std::string& name);

}  // namespace sealsim

// What follows from a scheme's choice of parts.
#pragma once

#include <map>
#include <string>

#include "protection/params.hpp"

namespace sealsim::protection {

/// The weakness of a scheme that checks nothing. Read-only memory has no older version to replay.
inline constexpr const char* unchecked_data =
    "spoofing, relocation and replay, since no data are checked";
inline constexpr const char* unchecked_read_only_data =
    "spoofing and relocation, since no data are checked";

/// Asks each part for its share, refuses what cannot work, and lists what can be attacked.
SchemeShape shape_of(const SchemeParams& scheme, AddressRange range, bool writable,
                     std::size_t line_bytes, const std::string& path = "scheme");

/// How a message names a part of the scheme at `path`, should the part throw or crash.
std::string label_of(const std::string& path, const PartParam& part);

/// Every parameter's value as text, so that schemes can be compared and published.
std::map<std::string, std::string> values_by_path(const ParamSet& params);

}  // namespace sealsim::protection

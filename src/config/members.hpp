// Reading an object's members, with a message for each that is missing or of the wrong kind.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/node.hpp"

namespace sealsim {

/// The member `key` of an object, which must be there.
const Node& required_member(const Node& object, std::string_view key, std::string_view expected);
/// The text of the member `key`; empty if there is none.
std::string text_member(const Node& object, std::string_view key);
/// The items of the list `key`; none if it is missing, and a lone value stands for a list of one.
std::vector<const Node*> list_member(const Node& object, std::string_view key);
/// The texts of those items.
std::vector<std::string> text_list_member(const Node& object, std::string_view key);
std::vector<std::string> texts_of(const std::vector<Node>& nodes);
/// Rejects anything but an object with some of the keys `known`.
void require_object(const Node& node, std::string_view path, const std::vector<std::string>& known);

}  // namespace sealsim

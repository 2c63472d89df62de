// Rows of text in aligned columns.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sealsim {

class TextTable {
 public:
  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  [[nodiscard]] std::string plain(std::string_view indent = "") const;
  /// The first row is the heading. Every cell stays text.
  [[nodiscard]] std::string markdown() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// `text` with all that Markdown would interpret escaped, on one line.
std::string markdown_text(std::string_view text);

}  // namespace sealsim

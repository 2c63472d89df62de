// A plot as data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace sealsim {

/// As many as the palette keeps apart.
inline constexpr std::size_t max_series = 13;
/// With more positions than this, the axis has round numbers rather than the categories.
inline constexpr std::size_t max_named_positions = 16;

/// As many of a front's marks as its key has room for.
inline constexpr std::size_t max_named_marks = 14;

/// At most `most` of the indices below `count`, the first and the last among them.
std::vector<std::size_t> evenly_chosen(std::size_t count, std::size_t most);

struct Chart {
  enum class Style : std::uint8_t { bars, stacks, lines, heat_map, pareto };
  /// In a heat map, a row.
  struct Series {
    std::string name;
    std::vector<double> values;  ///< One for each category; NaN for none.
    bool is_hidden = false;      ///< Not drawn, though it uses up a colour.
  };
  struct Mark {
    double x = 0;
    double y = 0;
    std::string label{};  ///< What the key says about its number.
  };

  Style style = Style::bars;
  std::string name;  ///< Its files' name, from which anything but letters and digits is dropped.
  std::string caption;
  std::string x_label{};
  std::string y_label{};
  std::string key_label{};  ///< What the series are, or a heat map's colours.
  std::vector<std::string> categories{};
  /// For lines: where each category lies. If empty, they are evenly spaced.
  std::vector<double> positions{};
  std::vector<Series> series{};
  std::vector<Mark> front{};      ///< For pareto: from left to right.
  std::vector<Mark> dominated{};  ///< For pareto.

  [[nodiscard]] bool has_values() const;
  /// Makes the series the categories, and the categories the series.
  void transpose();
  /// Sets `positions` from the categories, if those are numbers that are better not spaced evenly.
  void place_categories();
};

}  // namespace sealsim

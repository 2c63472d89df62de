// One of a paper's tables, with each published figure beside the simulated one.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/table.hpp"

namespace sealsim {

/// A row of comparison.csv.
struct Comparison {
  std::string unit;
  std::string published;
  std::string simulated;
  std::string figure_class;
  std::string note;
  std::string verdict;
};

struct ComparedTable {
  std::vector<std::string> rows;
  std::vector<std::string> columns;  ///< A table that has only rows has one, with no name.
  std::vector<std::vector<Comparison>> cells;  ///< By row, then column; blank where there is none.

  [[nodiscard]] bool is_list() const { return columns.front().empty(); }
  /// Whether any figure of a column has the field.
  [[nodiscard]] bool has(std::size_t column, std::string Comparison::*field) const;

  [[nodiscard]] Table layout() const;
  /// Each class and note once, after the places that it belongs to.
  [[nodiscard]] std::vector<std::string> remarks() const;
};

}  // namespace sealsim

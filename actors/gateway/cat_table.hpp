#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "actors/gateway/responder.hpp"

// The tables of `_cat`. An endpoint names its columns and supplies rows:
//
//   constexpr auto columns = std::to_array<cat_column<index_ptr>>({
//       {{"index", "i idx", "the name"}, [](const auto& row) -> cat_cell { return row->name; }}});
//   send_table(out, columns, state.indices());
namespace troupe {

/// For `router::add`.
inline constexpr std::string_view cat_parameters =
    "v h s bytes time help local master_timeout cluster_manager_timeout";

struct byte_count {
  std::int64_t bytes;

  auto operator<=>(const byte_count&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A share, shown with one decimal and a percent sign.
struct percentage {
  double value;

  auto operator<=>(const percentage&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// `std::monostate` is a blank. A `double` is shown with two decimals.
using cat_cell = std::variant<std::monostate, std::string, std::int64_t, double, percentage,
                              byte_count, std::chrono::milliseconds>;

/// Blank if `text` is empty.
[[nodiscard]] cat_cell text_cell(std::string_view text);

struct cat_heading {
  std::string_view name;
  /// With spaces between them.
  std::string_view aliases;
  std::string_view meaning;
  /// Whether it is shown when `h` is absent.
  bool is_default = true;
};

template <class Row>
struct cat_column {
  cat_heading heading;
  cat_cell (*read)(const Row&);
};

/// Answers with the table, as the request's `cat_parameters` and `format` ask. Each row has a cell
/// for each heading. Throws a 400 for a column or a unit that does not exist.
void send_cells(const responder& out, std::span<const cat_heading> headings,
                std::vector<std::vector<cat_cell>> rows);

template <class Columns, class Rows>
void send_table(const responder& out, const Columns& columns, const Rows& rows) {
  std::vector<cat_heading> headings;
  headings.reserve(columns.size());
  for (const auto& column : columns)
    headings.push_back(column.heading);
  std::vector<std::vector<cat_cell>> cells;
  for (const auto& row : rows) {
    cells.emplace_back().reserve(columns.size());
    for (const auto& column : columns)
      cells.back().push_back(column.read(row));
  }
  send_cells(out, headings, std::move(cells));
}

}  // namespace troupe

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/aggregate/histograms/rounding.hpp"
#include "engine/aggregate/keys/cell_grid.hpp"
#include "engine/aggregate/value_kind.hpp"

namespace troupe::aggregate {

struct definition;

/// What one source puts in the keys. Indices must agree on it, unless theirs is `unmapped`.
enum class part_type : std::uint8_t { unmapped, integer, unsigned_integer, real, keyword, address };

[[nodiscard]] constexpr bool is_term(part_type type) noexcept {
  return type == part_type::keyword || type == part_type::address;
}

/// One source's part of a composite key.
struct key_part {
  bool is_null = false;
  /// Orders as the value does: see `number_key.hpp`.
  std::int64_t number = 0;
  std::string term{};
};

/// One element of a composite's `sources`. Borrows the request.
struct composite_source {
  enum class method : std::uint8_t { terms, histogram, date_histogram, geotile_grid };

  /// `named` is the member that has the source's name. Throws a 400.
  composite_source(const definition& composite, const json_value& named);

  [[nodiscard]] part_type type_for(const value_kind& kind) const noexcept;
  /// Reads its member of `after`. Throws a 400.
  [[nodiscard]] key_part parse(const json_value& given, const value_kind& kind,
                               std::int64_t now) const;
  void print(const key_part& part, merged_kind& kind, json_writer& out) const;

  /// Keys are bytes that compare as their buckets are to be ordered.
  void append(const key_part& part, part_type type, std::string& key) const;
  /// Removes what `append` wrote from the front of `key`. Throws if that is malformed.
  [[nodiscard]] key_part take(part_type type, std::string_view& key) const;

  std::string_view name;
  method by = method::terms;
  value_request values;
  bool is_descending = false;
  bool has_missing_bucket = false;
  bool is_missing_last = false;
  double interval = 0;
  std::optional<date_rounding> rounding;
  cell_grid tiles{cell_grid::scheme::tile};

private:
  [[nodiscard]] bool read_own(const json_value& option, date_interval& dates);
  void place_missing(std::string_view order);
  [[nodiscard]] std::int64_t parse_number(const json_value& given, const value_kind& kind,
                                          std::int64_t now) const;
};

}  // namespace troupe::aggregate

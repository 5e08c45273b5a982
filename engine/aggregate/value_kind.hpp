#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include "engine/aggregate/partial.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
class json_value;
class json_writer;
}  // namespace troupe

namespace troupe::aggregate {

/// The options of any aggregation that reads a field. Borrows the request.
struct value_request {
  /// False unless the option is `field`, `missing`, `format`, `time_zone` or `value_type`.
  [[nodiscard]] bool read(const json_value& option);
  /// Throws a 400 if no field was named.
  void require_field() const;

  std::string_view field{};
  const json_value* missing = nullptr;
  std::string_view format{};
  std::optional<absl::TimeZone> zone{};
  std::string_view value_type{};
};

enum class value_family : std::uint8_t { number, date, boolean, keyword, ip, point, range };

/// What a field's values are, as far as the coordinator must know to compare and print them.
struct value_kind {
  [[nodiscard]] static value_kind read(partial_reader& in);
  void write(partial_writer& out) const;

  /// Whether keys are ordinals.
  [[nodiscard]] bool has_terms() const noexcept {
    return family == value_family::keyword || family == value_family::ip ||
           family == value_family::range;
  }
  /// Whether keys stand for numbers that may have fractions.
  [[nodiscard]] bool is_fractional() const noexcept {
    return is_real(type) || type == field_type::scaled_float;
  }
  /// As `value_reader::numbers` gives it.
  [[nodiscard]] double number_of(std::int64_t key) const noexcept;
  /// A date's key in milliseconds, rounded down.
  [[nodiscard]] std::int64_t millis_of(std::int64_t key) const noexcept;

  value_family family = value_family::keyword;
  /// For a range, the type of its bounds.
  field_type type = field_type::keyword;
  double scaling_factor = 1;
  /// A date field's own format.
  std::string date_format{};
  /// False if the field is unmapped and has no `missing`, so that there are no values.
  bool has_values = false;
  bool is_mapped = false;
};

/// Prints and reads values as a request's `format` and `time_zone` and the field say.
class value_printer {
public:
  /// Throws a 400 for a format that does not fit.
  value_printer(const value_request& request, const value_kind& kind);

  /// Whether a number also gets an `…_as_string`: for dates, booleans, and with a `format`.
  [[nodiscard]] bool is_formatted() const noexcept;
  /// Dates are milliseconds.
  [[nodiscard]] std::string text_of(double number) const;
  [[nodiscard]] std::string text_of(std::int64_t integer) const;
  /// A keyword as it is, or an address.
  [[nodiscard]] std::string text_of_term(std::string_view term) const;
  /// A number, or a date with date math as milliseconds. Throws a 400.
  [[nodiscard]] double parse(const json_value& value, std::int64_t now,
                             bool round_up = false) const;

private:
  struct parts;

  std::shared_ptr<const parts> parts_;
};

/// The kind that a merger prints by: that of the first shard in the search's order whose field is
/// mapped, or else has values.
class merged_kind {
public:
  explicit merged_kind(const value_request& request) noexcept : request_(request) {}

  /// Reads a `value_kind` and returns it.
  value_kind add(partial_reader& in);

  [[nodiscard]] const value_kind& kind() const noexcept { return kind_; }
  [[nodiscard]] const value_printer& printer();

private:
  const value_request& request_;
  value_kind kind_;
  std::optional<std::uint32_t> shard_;
  std::optional<value_printer> printer_;
};

}  // namespace troupe::aggregate

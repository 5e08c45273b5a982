#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/date_format.hpp"

namespace troupe {

class decimal_pattern;
class json_writer;
struct field_mapping;

/// Prints the keys and terms of one field as the values that they stand for. Borrows the field.
/// Copies are cheap, and any thread may call.
class value_format {
public:
  /// `format` is a date format for dates and a decimal pattern, such as `#.0`, for numbers. Throws
  /// a 400 if it is invalid, or the field is of another type.
  explicit value_format(const field_mapping& field, std::string_view format = {},
                        absl::TimeZone zone = absl::UTCTimeZone());

  /// A string for a date, a point or a number with a pattern. Floats are widened to doubles, as
  /// Elasticsearch widens its doc values.
  void write_key(json_writer& out, std::int64_t key) const;
  /// A keyword, without the field's `term_prefix`, or an address.
  void write_term(json_writer& out, std::string_view term) const;

private:
  const field_mapping* field_;
  absl::TimeZone zone_;
  std::optional<date_format> dates_;
  std::shared_ptr<const decimal_pattern> decimals_;
};

}  // namespace troupe

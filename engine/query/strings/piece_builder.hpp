#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/query/text/text_query.hpp"

// What `query_string` and `simple_query_string` share.
namespace troupe {

struct string_options {
  /// False if the option is not one that both queries have. Throws a 400 for a bad value.
  bool read(const query_reader& reader, std::string_view query_type, const json_value& option);

  std::optional<std::string_view> text{};
  std::vector<weighted_pattern> fields{};
  std::optional<bool> lenient{};
  /// A `minimum_should_match` rule, for the outermost clauses.
  std::optional<std::string_view> minimum{};
  text_options words{.if_empty = without_terms::no_query};
  multi_field_type type{};
  float phrase_tie_breaker = 0;
  std::shared_ptr<const analyzer> quote_chain{};
  std::string_view quote_suffix{};
  bool analyzes_wildcards = false;
  pattern_options patterns{};
};

/// Makes the query for one piece of a query string, in each of some fields. A result is absent if
/// analysis leaves no terms. Borrows the reader and the options.
class piece_builder {
public:
  piece_builder(query_reader& reader, const string_options& options) noexcept
      : reader_(reader), options_(options) {}

  [[nodiscard]] std::optional<query> words(field_span fields, std::string_view text) const;
  [[nodiscard]] std::optional<query> phrase(field_span fields, std::string_view text,
                                            std::uint32_t slop) const;
  [[nodiscard]] std::optional<query> prefix(field_span fields, std::string_view text) const;
  [[nodiscard]] query fuzzy(field_span fields, std::string_view text, const fuzziness& edits) const;
  [[nodiscard]] query wildcard(field_span fields, std::string_view pattern) const;
  [[nodiscard]] query regexp(field_span fields, std::string_view pattern) const;
  [[nodiscard]] query range(field_span fields, const value_range& bounds) const;

private:
  using field_query = absl::FunctionRef<std::optional<query>(const field_mapping&)>;

  /// The best of what `make` gives for each field.
  [[nodiscard]] std::optional<query> in_each(field_span fields, std::string_view text,
                                             field_query make) const;
  /// Null if the field's values are not analyzed.
  [[nodiscard]] const analyzer* analyzer_of(const field_mapping& field) const noexcept;
  [[nodiscard]] std::string normalized(const field_mapping& field, std::string_view text) const;

  query_reader& reader_;
  const string_options& options_;
};

}  // namespace troupe

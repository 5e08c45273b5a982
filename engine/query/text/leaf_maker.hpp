#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/query/text/text_query.hpp"

namespace troupe {

/// Makes the leaves of a query for text, in one field or in a blend of several. A blend applies the
/// fields' boosts, and has neither prefixes nor fuzzy terms. Borrows all that it is given.
class leaf_maker {
public:
  leaf_maker(query_reader& reader, field_span fields, std::optional<field_blend> blend,
             float tie_breaker, const text_options& options) noexcept
      : reader_(reader),
        fields_(fields),
        blend_(blend),
        tie_breaker_(tie_breaker),
        options_(options) {}

  [[nodiscard]] const field_mapping& first_field() const noexcept { return *fields_[0].field; }
  [[nodiscard]] bool have_positions() const noexcept;

  [[nodiscard]] query term(operand value) const;
  [[nodiscard]] query prefix(std::string_view text) const;
  /// These are never fuzzy.
  [[nodiscard]] query synonyms(std::vector<std::string> terms) const;
  [[nodiscard]] query phrase(std::vector<phrase_term> terms, std::uint32_t slop) const;
  [[nodiscard]] query phrase_prefix(std::vector<phrase_term> terms, std::uint32_t slop) const;

private:
  [[nodiscard]] query blended(std::span<const operand> values) const;
  [[nodiscard]] query combined(std::span<const operand> values) const;
  [[nodiscard]] query crossed(std::span<const operand> values) const;

  query_reader& reader_;
  field_span fields_;
  std::optional<field_blend> blend_;
  float tie_breaker_;
  const text_options& options_;
};

}  // namespace troupe

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

// What the parsers of the query types share. To add a type, write its parser in the file of its
// family, declare it below and name it in `query_parser.cpp`.
namespace troupe {

/// Reads one query and those inside it. Without a mapping, every field is unmapped.
class query_reader {
public:
  static constexpr std::size_t max_depth = 30;
  static constexpr std::size_t max_clauses = 4096;
  static constexpr std::size_t max_text_bytes = 16 << 20;

  query_reader(const mapping* fields, const query_context& context) noexcept
      : fields_(fields), context_(context) {}

  [[nodiscard]] query read(const json_value& clause);

  [[nodiscard]] const mapping* fields() const noexcept { return fields_; }
  [[nodiscard]] const query_context& context() const noexcept { return context_; }
  [[nodiscard]] const field_mapping* find(std::string_view name) const noexcept {
    return fields_ == nullptr ? nullptr : fields_->find(name);
  }

  /// Takes the options that every query has. Refuses any other on behalf of the query `type`.
  void read_common_option(std::string_view type, const json_value& option, float& boost);

  /// The source of a stored document. Null if there is no such document, or no mapping.
  [[nodiscard]] const json_value* look_up(document_reference reference);
  /// Without a mapping: what `look_up` was asked for.
  [[nodiscard]] std::vector<document_reference>& references() noexcept { return references_; }

  /// What the queries read so far ask to be shown. `nested` sets its clause's apart.
  [[nodiscard]] query_extras& extras() noexcept { return extras_; }
  /// The path of the `nested` query around the one being read. Empty outside any.
  [[nodiscard]] std::string_view& nested_path() noexcept { return nested_path_; }

  /// Throws a 400 if the cluster refuses expensive queries. `hint` ends the message.
  void require_expensive(std::string_view type, std::string_view hint = {}) const;

  /// Counts the clauses of a boolean query against the limit.
  void count_clauses(std::size_t count);
  /// Counts a text against the limit, once for each field that it is searched in.
  void count_text(std::string_view text, std::size_t fields);

  /// Returns what `build` does, but reports its failure as one to fit this index.
  template <class Build>
  [[nodiscard]] query on_index(const Build& build) const {
    try {
      return build();
    } catch (const error& cause) {
      throw index_failure(cause);
    }
  }

private:
  [[nodiscard]] error index_failure(const error& cause) const;

  const mapping* fields_;
  const query_context& context_;
  std::size_t depth_ = 0;
  std::size_t clauses_ = 0;
  std::size_t text_bytes_ = 0;
  /// The `_name` of the query being read.
  std::optional<std::string_view> name_;
  std::string_view nested_path_;
  query_extras extras_;
  std::vector<document_reference> references_;
};

[[noreturn]] void refuse_for_now(std::string_view type, std::string_view feature);

/// The one member of a body such as `{"title":…}`.
[[nodiscard]] const json_value& only_field(const json_value& body);

[[nodiscard]] inline query boosted(query plain, float boost) {
  plain.boost *= boost;
  return plain;
}

// Each takes the object under the query's name.
[[nodiscard]] query read_bool(query_reader& reader, const json_value& body);
[[nodiscard]] query read_boosting(query_reader& reader, const json_value& body);
[[nodiscard]] query read_combined_fields(query_reader& reader, const json_value& body);
[[nodiscard]] query read_constant_score(query_reader& reader, const json_value& body);
[[nodiscard]] query read_dis_max(query_reader& reader, const json_value& body);
[[nodiscard]] query read_distance_feature(query_reader& reader, const json_value& body);
[[nodiscard]] query read_exists(query_reader& reader, const json_value& body);
[[nodiscard]] query read_function_score(query_reader& reader, const json_value& body);
[[nodiscard]] query read_fuzzy(query_reader& reader, const json_value& body);
[[nodiscard]] query read_geo_bounding_box(query_reader& reader, const json_value& body);
[[nodiscard]] query read_geo_distance(query_reader& reader, const json_value& body);
[[nodiscard]] query read_geo_polygon(query_reader& reader, const json_value& body);
[[nodiscard]] query read_ids(query_reader& reader, const json_value& body);
[[nodiscard]] query read_intervals(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match_all(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match_bool_prefix(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match_none(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match_phrase(query_reader& reader, const json_value& body);
[[nodiscard]] query read_match_phrase_prefix(query_reader& reader, const json_value& body);
[[nodiscard]] query read_more_like_this(query_reader& reader, const json_value& body);
[[nodiscard]] query read_multi_match(query_reader& reader, const json_value& body);
[[nodiscard]] query read_nested(query_reader& reader, const json_value& body);
[[nodiscard]] query read_prefix(query_reader& reader, const json_value& body);
[[nodiscard]] query read_query_string(query_reader& reader, const json_value& body);
[[nodiscard]] query read_range(query_reader& reader, const json_value& body);
[[nodiscard]] query read_regexp(query_reader& reader, const json_value& body);
[[nodiscard]] query read_simple_query_string(query_reader& reader, const json_value& body);
[[nodiscard]] query read_term(query_reader& reader, const json_value& body);
[[nodiscard]] query read_terms(query_reader& reader, const json_value& body);
[[nodiscard]] query read_wildcard(query_reader& reader, const json_value& body);
[[nodiscard]] query read_wrapper(query_reader& reader, const json_value& body);

}  // namespace troupe

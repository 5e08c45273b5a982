#include "engine/query/text/field_list.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/settings.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

weighted_pattern parse_pattern(std::string text) {
  float boost = 1;
  if (const std::size_t caret = text.find('^'); caret != std::string::npos) {
    if (!absl::SimpleAtof(text.c_str() + caret + 1, &boost) || !std::isfinite(boost))
      throw error{errors::illegal_argument, "the boost of field [{}] is not a number", text};
    if (boost < 0)
      throw error{
          errors::illegal_argument,
          "negative [boost] are not allowed in [{}], use a value between 0 and 1 to deboost", text};
    text.resize(caret);
  }
  if (text.empty())
    throw error{errors::illegal_argument, "supplied field is null or empty."};
  return {std::move(text), boost};
}

/// A pattern that is repeated keeps its last boost.
std::vector<weighted_pattern> parse_patterns(std::vector<std::string> texts) {
  if (texts.size() > query_reader::max_clauses)
    throw error{errors::illegal_argument, "too many fields, limit: {}, got: {}",
                query_reader::max_clauses, texts.size()};
  std::vector<weighted_pattern> patterns;
  patterns.reserve(texts.size());
  for (std::string& text : texts) {
    weighted_pattern read = parse_pattern(std::move(text));
    const auto earlier = std::ranges::find(patterns, read.pattern, &weighted_pattern::pattern);
    if (earlier == patterns.end())
      patterns.push_back(std::move(read));
    else
      earlier->boost = read.boost;
  }
  return patterns;
}

void add_matching(const mapping& fields, const weighted_pattern& wanted,
                  std::vector<weighted_field>& found) {
  for (const field_mapping* field : fields.matching(wanted.pattern)) {
    const bool is_reserved =
        wanted.pattern == "*" ? field->name.starts_with('_') : is_metadata_field(field->name);
    const bool is_stored = field->indexed || field->doc_values;
    if (!is_reserved && is_stored && takes_text(*field))
      found.push_back({field, wanted.boost});
  }
}

std::vector<weighted_field> merge_repeats(std::vector<weighted_field> found) {
  const auto key = [](const weighted_field& each) {
    return std::tie(each.field->name, each.field->term_prefix);
  };
  std::ranges::sort(found, {}, [key](const weighted_field& each) {
    return std::tuple_cat(key(each), std::tie(each.boost));
  });
  std::size_t kept = 0;
  for (const weighted_field& each : found) {
    if (kept > 0 && key(found[kept - 1]) == key(each))
      found[kept - 1].boost *= each.boost;
    else
      found[kept++] = each;
  }
  found.resize(kept);
  return found;
}

}  // namespace

std::vector<weighted_pattern> read_field_list(const json_value& option) {
  return parse_patterns(option.as_texts());
}

std::vector<weighted_pattern> default_fields(const mapping& fields) {
  std::vector<std::string> names = fields.index_settings().list("index.query.default_field");
  if (names.empty())
    names.emplace_back("*");
  return parse_patterns(std::move(names));
}

bool has_all_fields(std::span<const weighted_pattern> patterns) noexcept {
  return std::ranges::any_of(patterns,
                             [](const weighted_pattern& each) { return each.pattern == "*"; });
}

std::vector<weighted_field> resolve_fields(const mapping& fields,
                                           std::span<const weighted_pattern> patterns) {
  std::vector<weighted_field> found;
  for (const weighted_pattern& each : patterns) {
    if (each.pattern.find('*') != std::string::npos)
      add_matching(fields, each, found);
    else if (const field_mapping* field = fields.find(each.pattern))
      found.push_back({field, each.boost});
    if (found.size() > query_reader::max_clauses)
      throw error{errors::illegal_argument,
                  "field expansion matches too many fields, limit: {}, got: {}",
                  query_reader::max_clauses, found.size()};
  }
  return merge_repeats(std::move(found));
}

std::vector<weighted_field> with_suffix(const mapping& fields, field_span plain,
                                        std::string_view suffix) {
  std::vector<weighted_field> found{plain.begin(), plain.end()};
  for (weighted_field& each : found) {
    // Any name under a `flattened` field is mapped, as one of its keys.
    const field_mapping* longer = fields.find(each.field->name + std::string{suffix});
    if (longer != nullptr && longer->term_prefix.empty())
      each.field = longer;
  }
  return merge_repeats(std::move(found));
}

bool takes_text(const field_mapping& field) noexcept {
  return field.type != field_type::geo_point && field.type != field_type::binary &&
         field.type != field_type::completion;
}

}  // namespace troupe

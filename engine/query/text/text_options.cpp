#include "engine/query/text/text_options.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "engine/query/minimum_should_match.hpp"

namespace troupe {
namespace {

constexpr auto multi_field_types = std::to_array<multi_field_type>({
    {"best_fields", text_form::terms, 0},
    {"boolean", text_form::terms, 0},
    {"most_fields", text_form::terms, 1},
    {"cross_fields", text_form::terms, 0, true},
    {"phrase", text_form::phrase, 0},
    {"phrase_prefix", text_form::phrase_prefix, 0},
    {"bool_prefix", text_form::terms_and_prefix, 1},
});

/// Whether the option says `yes` rather than `no`, in any case.
bool choose(const json_value& option, const char* no, const char* yes) {
  const std::string value{option.as_text()};
  if (!absl::EqualsIgnoreCase(value, no) && !absl::EqualsIgnoreCase(value, yes))
    throw error{errors::illegal_argument,
                "[{}] must be [{}] or [{}], but is [{}]",
                option.key(),
                no,
                yes,
                value};
  return absl::EqualsIgnoreCase(value, yes);
}

}  // namespace

multi_field_type read_multi_field_type(const json_value& option) {
  const auto* type =
      std::ranges::find(multi_field_types, option.as_text(), &multi_field_type::name);
  if (type == multi_field_types.end())
    throw error{errors::parse, "failed to parse [multi_match] query type [{}]. unknown type.",
                option.text()};
  return *type;
}

bool read_operator(const json_value& option) {
  return choose(option, "or", "and");
}

without_terms read_zero_terms(const json_value& option) {
  return choose(option, "none", "all") ? without_terms::all_documents : without_terms::no_documents;
}

std::optional<std::string_view> read_minimum(const json_value& option) {
  if (option.is(json_kind::null))
    return std::nullopt;
  static_cast<void>(minimum_should_match(option.as_text(), 0));
  return option.text();
}

std::uint32_t read_at_least(const json_value& option, std::int32_t least) {
  const std::int64_t value = option.as_integer();
  if (value < least || value > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument, "[{}] must be an integer >= {}, but is [{}]",
                option.key(), least, value};
  return static_cast<std::uint32_t>(value);
}

std::shared_ptr<const analyzer> read_analyzer(const query_reader& reader, std::string_view type,
                                              const json_value& option) {
  const std::string_view name = option.as_text();
  if (reader.fields() == nullptr)
    return nullptr;
  if (auto named = reader.fields()->find_analyzer(name))
    return named;
  throw error{errors::query_shard, "[{}] {} [{}] not found", type, option.key(), name}.with(
      "index", std::string{reader.context().index_name});
}

}  // namespace troupe

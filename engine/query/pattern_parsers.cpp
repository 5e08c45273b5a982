#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/json.hpp"
#include "engine/query/pattern_queries.hpp"

namespace troupe {
namespace {

std::uint32_t read_count(const json_value& option) {
  const std::int64_t count = option.as_integer();
  if (count < 0)
    throw error{errors::illegal_argument, "[{}] cannot be negative.", option.key()};
  return static_cast<std::uint32_t>(
      std::min<std::int64_t>(count, std::numeric_limits<std::int32_t>::max()));
}

/// What the four queries share: `{"field":"value"}`, or `{"field":{"value":…}}` with options.
class pattern_clause {
public:
  /// `read_option` returns false for an option that is not the query's own.
  pattern_clause(query_reader& reader, const json_value& body,
                 absl::FunctionRef<bool(const json_value&)> read_option)
      : reader_(reader), target_(only_field(body)), value_(&target_) {
    if (target_.is(json_kind::object))
      read_options(body.key(), read_option);
    if (value_ == nullptr || value_->is(json_kind::null))
      throw error{errors::illegal_argument, "value cannot be null"};
    if (!value_->is_scalar())
      throw error{errors::parsing, "[{}] query does not support [{}] as a value", body.key(),
                  value_->token_name()};
  }

  [[nodiscard]] std::string_view value() const noexcept { return value_->text(); }

  /// Gives `make` the field, the value and `options`, unless the field is unmapped.
  template <class Options, class Make>
  [[nodiscard]] query build(Make make, Options options) const {
    const field_mapping* field = reader_.find(target_.key());
    if (field == nullptr)
      return {};
    const auto fit = [&] {
      if (rewrite_)
        options.rewrite = parse_rewrite(*rewrite_);
      return make(reader_, *field, value(), options);
    };
    return boosted(reader_.on_index(fit), boost_);
  }

private:
  void read_options(std::string_view type, absl::FunctionRef<bool(const json_value&)> read_option) {
    value_ = nullptr;
    for (const json_value& option : target_) {
      const std::string_view key = option.key();
      if (key == "value" || key == (type == "fuzzy" ? "term" : type))
        value_ = &option;
      else if (key == "rewrite" && !option.is(json_kind::null))
        rewrite_ = option.as_text();
      else if (key != "rewrite" && !read_option(option))
        reader_.read_common_option(type, option, boost_);
    }
  }

  query_reader& reader_;
  const json_value& target_;
  const json_value* value_;
  std::optional<std::string_view> rewrite_;
  float boost_ = 1;
};

bool read_case_option(const json_value& option, pattern_options& options) {
  if (option.key() != "case_insensitive")
    return false;
  options.case_insensitive = option.as_bool();
  return true;
}

template <class Make>
query read_simple_pattern(query_reader& reader, const json_value& body, Make make) {
  pattern_options options;
  const pattern_clause clause{
      reader, body, [&](const json_value& option) { return read_case_option(option, options); }};
  return clause.build(make, options);
}

}  // namespace

query read_prefix(query_reader& reader, const json_value& body) {
  return read_simple_pattern(reader, body, starting_with);
}

query read_wildcard(query_reader& reader, const json_value& body) {
  return read_simple_pattern(reader, body, fitting_wildcard);
}

query read_regexp(query_reader& reader, const json_value& body) {
  pattern_options options;
  std::string flags{options.flags};
  const auto read_option = [&](const json_value& option) {
    if (option.key() == "flags")
      flags = option.is(json_kind::null) ? "" : option.as_text();
    else if (option.key() == "flags_value")
      flags = regexp_flags_of(option.as_integer());
    else if (option.key() == "max_determinized_states")
      options.max_states = read_count(option);
    else
      return read_case_option(option, options);
    return true;
  };
  const pattern_clause clause{reader, body, read_option};
  check_regexp_flags(flags);
  options.flags = flags;
  require_short_regexp(reader, clause.value());
  return clause.build(fitting_regexp, options);
}

query read_fuzzy(query_reader& reader, const json_value& body) {
  fuzzy_options options;
  const auto read_option = [&](const json_value& option) {
    if (option.key() == "fuzziness")
      options.edits = fuzziness{option.as_text()};
    else if (option.key() == "prefix_length")
      options.prefix_length = read_count(option);
    else if (option.key() == "max_expansions")
      options.max_expansions = read_count(option);
    else if (option.key() == "transpositions")
      options.transpositions = option.as_bool();
    else
      return false;
    return true;
  };
  const pattern_clause clause{reader, body, read_option};
  return clause.build(spelled_like, options);
}

}  // namespace troupe

#include "engine/fetch/highlight/request.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <limits>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

using style = highlight_options::style;

template <class Value>
struct option {
  std::string_view name;
  Value highlight_options::*member;
};

constexpr auto count_options = std::to_array<option<std::uint32_t>>({
    {"fragment_size", &highlight_options::fragment_size},
    {"number_of_fragments", &highlight_options::fragment_count},
    {"no_match_size", &highlight_options::no_match_size},
    {"boundary_max_scan", &highlight_options::boundary_max_scan},
    {"fragment_offset", &highlight_options::fragment_offset},
    {"phrase_limit", &highlight_options::phrase_limit},
});

constexpr auto flag_options = std::to_array<option<bool>>({
    {"require_field_match", &highlight_options::requires_field_match},
    {"force_source", &highlight_options::forces_source},
});

/// These are accepted and change nothing, as in Elasticsearch; but see the manual on locales.
constexpr auto idle_options =
    std::to_array<std::string_view>({"highlight_filter", "options", "boundary_scanner_locale"});

constexpr auto styled_tags = std::to_array<std::string_view>(
    {R"(<em class="hlt1">)", R"(<em class="hlt2">)", R"(<em class="hlt3">)", R"(<em class="hlt4">)",
     R"(<em class="hlt5">)", R"(<em class="hlt6">)", R"(<em class="hlt7">)", R"(<em class="hlt8">)",
     R"(<em class="hlt9">)", R"(<em class="hlt10">)"});

bool is_word(const json_value& value, std::string_view word) {
  const std::string_view text = value.as_text();
  return absl::EqualsIgnoreCase({text.data(), text.size()}, {word.data(), word.size()});
}

void require_few(const json_value& list, std::size_t size) {
  if (size > highlight_request::max_listed)
    throw error{errors::illegal_argument, "[{}] is longer than the limit of [{}]", list.key(),
                highlight_request::max_listed};
}

std::vector<std::string_view> read_texts(const json_value& list) {
  if (list.is_scalar())
    return {list.as_text()};
  require_few(list, list.as_array().size());
  std::vector<std::string_view> texts;
  for (const json_value& text : list)
    texts.push_back(text.as_text());
  return texts;
}

/// Reads the options of the whole section, or of one field on top of those.
class options_reader {
public:
  options_reader(std::string_view object, highlight_request& request) noexcept
      : object_(object), request_(request) {}

  [[nodiscard]] highlight_options read(const json_value& section, highlight_options inherited) && {
    options_ = std::move(inherited);
    for (const json_value& member : section.as_object())
      if (!read_listed(member) && !read_markup(member) && !read_other(member))
        throw error{errors::malformed_json, "[{}] unknown field [{}]", object_, member.key()};
    if (section.find("pre_tags") != nullptr && section.find("post_tags") == nullptr)
      throw error{errors::parsing, "pre_tags are set but post_tags are not set"};
    if (options_.pre_tags.empty() || options_.post_tags.empty())
      throw error{errors::parsing, "pre_tags or post_tags must not be empty"};
    return std::move(options_);
  }

private:
  bool read_listed(const json_value& member) {
    const std::string_view key = member.key();
    if (const auto* count = std::ranges::find(count_options, key, &option<std::uint32_t>::name);
        count != count_options.end()) {
      // Clients send a negative number to mean the default.
      if (const std::int64_t value = member.as_integer(); value >= 0)
        options_.*count->member = static_cast<std::uint32_t>(
            std::min<std::int64_t>(value, std::numeric_limits<std::int32_t>::max()));
      return true;
    }
    if (const auto* flag = std::ranges::find(flag_options, key, &option<bool>::name);
        flag != flag_options.end()) {
      options_.*flag->member = member.as_bool();
      return true;
    }
    return std::ranges::find(idle_options, key) != idle_options.end() ||
           (key == "fields" && object_ == "highlight");
  }

  bool read_markup(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "pre_tags")
      options_.pre_tags = read_texts(member);
    else if (key == "post_tags")
      options_.post_tags = read_texts(member);
    else if (key == "tags_schema")
      read_schema(member);
    else if (key == "encoder")
      options_.escapes_html = member.as_text() == "html";
    else
      return false;
    return true;
  }

  bool read_other(const json_value& member) {
    const std::string_view key = member.key();
    if (key == "type")
      options_.type = static_cast<style>(choose(member, {"unified", "plain", "fvh"}));
    else if (key == "order")
      options_.orders_by_score = is_word(member, "score");
    else if (key == "fragmenter")
      options_.splits_phrases = choose(member, {"span", "simple"}) == 1;
    else if (key == "boundary_scanner")
      options_.boundary_scanner =
          static_cast<highlight_options::boundary>(choose(member, {"chars", "word", "sentence"}));
    else if (key == "boundary_chars")
      require_few(member, (options_.boundary_chars = member.as_text()).size());
    else if (key == "max_analyzed_offset" || key == "max_analyzer_offset")
      read_max_offset(member);
    else if (key == "highlight_query")
      request_.queries.push_back(options_.query = &member.as_object());
    else if (key == "matched_fields" && object_ != "highlight")
      options_.matched_fields = read_texts(member);
    else
      return false;
    return true;
  }

  void read_schema(const json_value& member) {
    const highlight_options plain;
    options_.post_tags = plain.post_tags;
    options_.pre_tags = plain.pre_tags;
    if (choose(member, {"default", "styled"}) == 1)
      options_.pre_tags.assign(styled_tags.begin(), styled_tags.end());
  }

  void read_max_offset(const json_value& member) {
    const std::int64_t offset = member.as_integer();
    if (offset < -1 || offset == 0)
      throw failure(member).caused_by(
          {errors::illegal_argument, "[{}] must be a positive integer, or -1", member.key()});
    options_.max_analyzed_offset = offset;
    options_.cuts_text = member.key() == "max_analyzer_offset";
  }

  /// The place of the member's value among `words`.
  [[nodiscard]] std::size_t choose(const json_value& member,
                                   std::initializer_list<std::string_view> words) const {
    const auto* found =
        std::ranges::find_if(words, [&](std::string_view word) { return is_word(member, word); });
    if (found != words.end())
      return static_cast<std::size_t>(found - words.begin());
    if (member.key() == "type" || member.key() == "fragmenter")
      throw error{errors::illegal_argument, "unknown {} [{}]",
                  member.key() == "type" ? "highlighter type" : "fragmenter option", member.text()};
    throw failure(member).caused_by(
        {errors::illegal_argument, "Unknown {} [{}]", member.key(), member.text()});
  }

  [[nodiscard]] error failure(const json_value& member) const {
    return {errors::malformed_json, "[{}] failed to parse field [{}]", object_, member.key()};
  }

  std::string_view object_;
  highlight_request& request_;
  highlight_options options_;
};

void add_fields(const json_value& fields, const highlight_options& shared,
                highlight_request& request) {
  for (const json_value& field : fields.as_object()) {
    if (request.fields.size() == highlight_request::max_fields)
      throw error{errors::illegal_argument, "[highlight] takes at most [{}] [fields]",
                  highlight_request::max_fields};
    request.fields.push_back(
        {field.key(), options_reader{"highlight_field", request}.read(field, shared)});
  }
}

}  // namespace

highlight_request parse_highlight(const json_value& section) {
  highlight_request request;
  const highlight_options shared = options_reader{"highlight", request}.read(section, {});
  const json_value* fields = section.find("fields");
  if (fields != nullptr && fields->is(json_kind::array)) {
    for (const json_value& element : *fields) {
      if (!element.is(json_kind::object) || element.size() != 1)
        throw error{errors::malformed_json,
                    "[fields] can be a single object with any number of fields or an array where "
                    "each entry is an object with a single field"};
      add_fields(element, shared, request);
    }
  } else if (fields != nullptr) {
    add_fields(*fields, shared, request);
  }
  return request;
}

}  // namespace troupe

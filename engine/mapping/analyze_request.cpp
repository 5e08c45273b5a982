#include "engine/mapping/analyze_request.hpp"

#include <algorithm>
#include <array>

#include "engine/analysis/analyzer.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

/// A member that is present and not null.
const json_value* given(const json_value& body, std::string_view key) noexcept {
  const json_value* member = body.find(key);
  return member == nullptr || member->is(json_kind::null) ? nullptr : member;
}

bool has_stages(const json_value& body) noexcept {
  const auto has = [&body](std::string_view key) {
    const json_value* stages = given(body, key);
    return stages != nullptr && !(stages->is(json_kind::array) && stages->empty());
  };
  return has("tokenizer") || has("filter") || has("char_filter");
}

void validate(const json_value& body, bool has_index) {
  constexpr auto keys =
      std::to_array<std::string_view>({"text", "analyzer", "field", "normalizer", "tokenizer",
                                       "filter", "char_filter", "explain", "attributes"});
  for (const json_value& member : body)
    if (std::ranges::find(keys, member.key()) == keys.end())
      throw error{errors::malformed_json, "[analyze_request] unknown field [{}]", member.key()};
  if (const json_value* explain = given(body, "explain"); explain != nullptr && explain->as_bool())
    throw error{errors::illegal_argument, "[explain] is not supported yet"};
  const auto refuse_if = [](bool invalid, std::string_view reason) {
    if (invalid)
      throw error{errors::validation, "Validation Failed: 1: {};", reason};
  };
  const auto has = [&body](std::string_view key) { return given(body, key) != nullptr; };
  refuse_if(!has("text") || body.find("text")->as_texts().empty(), "text is missing");
  refuse_if(has("normalizer") && !has_index, "index is required if normalizer is specified");
  refuse_if(has("normalizer") && (has("tokenizer") || has("analyzer")),
            "tokenizer/analyze should be null if normalizer is specified");
  refuse_if(has("analyzer") && has_stages(body),
            "cannot define extra components on a named analyzer");
  refuse_if(has("normalizer") && has_stages(body),
            "cannot define extra components on a named normalizer");
  refuse_if(has("field") && has_stages(body),
            "cannot define extra components on a field-specific analyzer");
}

struct chosen_analyzer {
  std::shared_ptr<const analyzer> chain;
  std::uint32_t position_gap = 0;
};

/// Finds or assembles the analyzer that a request describes.
class analyzer_choice {
public:
  analyzer_choice(const json_value& body, const mapping* fields)
      : body_(body), fields_(fields), parts_(fields == nullptr ? built_in_.stages() : fields->analysis().stages()) {}

  [[nodiscard]] chosen_analyzer choose() const {
    if (has_stages(body_))
      return assemble();
    if (const json_value* name = given(body_, "analyzer"))
      return named(name->as_text());
    if (const json_value* name = given(body_, "normalizer")) {
      if (auto normalizer = parts_.find_normalizer(name->as_text()))
        return {std::move(normalizer)};
      throw error{errors::illegal_argument, "failed to find normalizer under [{}]", name->text()};
    }
    const json_value* field = given(body_, "field");
    return field == nullptr ? named("default") : of_field(field->as_text());
  }

private:
  [[nodiscard]] std::string_view scope() const noexcept {
    return fields_ == nullptr ? "global " : "";
  }

  [[nodiscard]] chosen_analyzer named(std::string_view name) const {
    const auto chain = parts_.find_analyzer(name);
    if (!chain)
      throw error{errors::illegal_argument, "failed to find {}analyzer [{}]", scope(), name};
    return {chain, fields_ == nullptr ? 0 : chain->position_gap()};
  }

  [[nodiscard]] chosen_analyzer of_field(std::string_view name) const {
    if (fields_ == nullptr)
      throw error{errors::illegal_argument, "analysis based on a specific field requires an index"};
    const field_mapping* field = fields_->find(name);
    if (field == nullptr)
      return named("default");
    if (field->type == field_type::text)
      return {field->index_analyzer, field->position_gap};
    if (field->type == field_type::keyword)
      return {field->normalizer ? field->normalizer : built_in_analyzer("keyword")};
    throw error{
        errors::illegal_argument,
        "Can't process field [{}], Analysis requests are only supported on tokenized fields", name};
  }

  /// Filters without a tokenizer make a normalizer.
  [[nodiscard]] chosen_analyzer assemble() const {
    const json_value* splitter = given(body_, "tokenizer");
    return {
        std::make_shared<analyzer>(analyzer_chain{stages(parts_.char_filters(), "char_filter"),
                                   splitter == nullptr ? part_catalog<tokenizer>{}.find("keyword")
                                                       : stage(parts_.tokenizers(), *splitter),
                                   stages(parts_.token_filters(), "filter")}),
        splitter == nullptr ? 0 : analyzer::default_position_gap};
  }

  template <class Part>
  [[nodiscard]] std::shared_ptr<const Part> stage(const part_catalog<Part>& catalog,
                                                  const json_value& wanted) const {
    if (wanted.is(json_kind::object))
      return part_catalog<Part>::make("__anonymous__", settings::from_json(wanted));
    if (auto found = catalog.find(wanted.as_text()))
      return found;
    throw error{errors::illegal_argument, "failed to find {}{} under [{}]", scope(), wanted.key(),
                wanted.text()};
  }

  template <class Part>
  [[nodiscard]] std::vector<std::shared_ptr<const Part>> stages(const part_catalog<Part>& catalog,
                                                                std::string_view key) const {
    std::vector<std::shared_ptr<const Part>> chain;
    const json_value* wanted = given(body_, key);
    if (wanted != nullptr && wanted->is(json_kind::array))
      for (const json_value& each : *wanted)
        chain.push_back(stage(catalog, each));
    else if (wanted != nullptr)
      chain.push_back(stage(catalog, *wanted));
    return chain;
  }

  const json_value& body_;
  const mapping* fields_;
  index_analysis built_in_;
  const stage_catalog& parts_;
};

/// Turns offsets in bytes into offsets in UTF-16 code units. Quick if each is near the last.
class utf16_cursor {
public:
  utf16_cursor(std::string_view text, std::size_t first_unit) noexcept
      : text_(text), units_(first_unit) {}

  [[nodiscard]] std::int64_t at(std::size_t byte) noexcept {
    if (byte >= byte_)
      units_ += utf16_size(text_.substr(byte_, byte - byte_));
    else
      units_ -= utf16_size(text_.substr(byte, byte_ - byte));
    byte_ = byte;
    return static_cast<std::int64_t>(units_);
  }

private:
  std::string_view text_;
  std::size_t byte_ = 0;
  std::size_t units_;
};

}  // namespace

std::string answer_analyze_request(const json_value& body, const mapping* fields,
                                   std::size_t max_tokens) {
  validate(body, fields != nullptr);
  const chosen_analyzer chosen = analyzer_choice{body, fields}.choose();
  std::string reply;
  json_writer out{reply};
  out.begin_object().key("tokens").begin_array();
  token_list list;
  std::size_t count = 0;
  std::size_t first_unit = 0;
  std::int64_t first_position = 0;
  for (const std::string& text : body.find("text")->as_texts()) {
    chosen.chain->analyze(text, list);
    count += list.tokens.size();
    if (count > max_tokens)
      throw error{errors::illegal_argument,
                  "The number of tokens produced by calling _analyze has exceeded the allowed "
                  "maximum of [{}]. This limit can be set by changing the "
                  "[index.analyze.max_token_count] index level setting.",
                  max_tokens};
    utf16_cursor offsets{text, first_unit};
    for (const token& each : list.tokens) {
      out.begin_object().key("token").string(list.term(each));
      out.key("start_offset").integer(offsets.at(each.start));
      out.key("end_offset").integer(offsets.at(each.end));
      out.key("type").string(name_of(each.type));
      out.key("position").integer(first_position + each.position).end_object();
    }
    first_unit += utf16_size(text) + 1;
    first_position += std::int64_t{list.position_count} + chosen.position_gap;
  }
  out.end_array().end_object();
  return reply;
}

}  // namespace troupe

#include "engine/mapping/analyze_request.hpp"

#include <algorithm>
#include <array>

#include "engine/analysis/index_analysis.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/analysis/word_files.hpp"
#include "engine/base/error.hpp"
#include "engine/mapping/analyze_reply.hpp"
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
  const auto refuse_if = [](bool invalid, std::string_view reason) {
    if (invalid)
      throw validation_failure(reason);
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
  std::shared_ptr<const analyzer> stages;
  std::uint32_t position_gap = 0;
};

/// Finds or assembles the analyzer that a request describes.
class analyzer_choice {
public:
  analyzer_choice(const json_value& body, const mapping* fields, const word_folder& files)
      : body_(body),
        fields_(fields),
        files_(files),
        analysis_(fields == nullptr ? index_analysis{} : fields->analysis()) {}

  [[nodiscard]] chosen_analyzer choose() const {
    if (has_stages(body_))
      return assemble();
    if (const json_value* name = given(body_, "analyzer"))
      return named(name->as_text());
    if (const json_value* name = given(body_, "normalizer")) {
      if (auto normalizer = analysis_.find_normalizer(name->as_text()))
        return {std::move(normalizer)};
      throw error{errors::illegal_argument, "failed to find normalizer under [{}]", name->text()};
    }
    if (const json_value* field = given(body_, "field"))
      return of_field(field->as_text());
    return named(fields_ == nullptr ? "standard" : "default");
  }

private:
  [[nodiscard]] std::string_view scope() const noexcept {
    return fields_ == nullptr ? "global " : "";
  }

  [[nodiscard]] chosen_analyzer named(std::string_view name) const {
    const auto found = analysis_.find_analyzer(name);
    if (!found)
      throw error{errors::illegal_argument, "failed to find {}analyzer [{}]", scope(), name};
    return {found, fields_ == nullptr ? 0 : found->position_gap()};
  }

  [[nodiscard]] chosen_analyzer of_field(std::string_view name) const {
    if (fields_ == nullptr)
      throw error{errors::illegal_argument, "analysis based on a specific field requires an index"};
    const field_mapping* field = fields_->find(name);
    if (field == nullptr)
      return named("default");
    if (field->index_analyzer)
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
    // Elasticsearch leaves no gap between texts when it explains such an analyzer.
    analyzer_chain chain{.is_custom = true, .position_gap = 0};
    chain.splitter = splitter == nullptr ? keyword_tokenizer() : stage<tokenizer>(*splitter, chain);
    append_stages<char_filter>(chain);
    append_stages<token_filter>(chain);
    if (splitter == nullptr)
      restrict_to_normalizer(chain, "Custom normalizer");
    return {std::make_shared<const analyzer>(std::move(chain)), analyzer::default_position_gap};
  }

  template <class Stage>
  void append_stages(analyzer_chain& chain) const {
    const json_value* wanted = given(body_, stage_kind<Stage>);
    if (wanted != nullptr && wanted->is(json_kind::array))
      for (const json_value& each : *wanted)
        append_stage(chain, stage<Stage>(each, chain));
    else if (wanted != nullptr)
      append_stage(chain, stage<Stage>(*wanted, chain));
  }

  template <class Stage>
  [[nodiscard]] Stage stage(const json_value& wanted, const analyzer_chain& before) const {
    if (wanted.is(json_kind::object))
      return anonymous<Stage>(settings::from_json(wanted), before);
    if (auto found = analysis_.stages().find<Stage>(wanted.as_text(), before))
      return std::move(*found);
    throw error{errors::illegal_argument, "failed to find {}{} under [{}]", scope(),
                stage_kind<Stage>, wanted.text()};
  }

  template <class Stage>
  [[nodiscard]] Stage anonymous(const settings& options, const analyzer_chain& before) const {
    if (!options.contains("type"))
      throw error{errors::illegal_argument, "Missing [type] setting for anonymous {}",
                  stage_kind<Stage>};
    settings with_files = analysis_.stages().index_settings();
    files_.copy_files(options, with_files);
    return stage_catalog{std::move(with_files)}.make<Stage>(
        fmt::format("__anonymous__{}", options.text("type")), options, before);
  }

  const json_value& body_;
  const mapping* fields_;
  const word_folder& files_;
  index_analysis analysis_;
};

}  // namespace

std::string answer_analyze_request(const json_value& body, const mapping* fields,
                                   const word_folder& files, std::size_t max_tokens) {
  validate(body, fields != nullptr);
  const chosen_analyzer chosen = analyzer_choice{body, fields, files}.choose();
  analyze_input input{body.find("text")->as_texts(), chosen.position_gap, max_tokens};
  const json_value* explain = given(body, "explain");
  if (explain == nullptr || !explain->as_bool())
    return list_tokens(*chosen.stages, input);
  if (chosen.stages->chain().is_custom)
    input.position_gap = chosen.stages->position_gap();
  const json_value* attributes = given(body, "attributes");
  return explain_tokens(
      *chosen.stages, input,
      attributes == nullptr ? std::vector<std::string>{} : attributes->as_texts());
}

}  // namespace troupe

#include "engine/analysis/index_analysis.hpp"

#include <map>
#include <string>

#include "engine/analysis/analyzer_types.hpp"
#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/stage_definition.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

using analyzer_map = std::map<std::string, std::shared_ptr<const analyzer>, std::less<>>;

template <class Stage>
Stage require(const stage_definition& owner, std::string_view name, const analyzer_chain& before) {
  auto found = owner.catalog.find<Stage>(name, before);
  if (!found)
    throw error{errors::illegal_argument, "Custom Analyzer [{}] failed to find {} under name [{}]",
                owner.name, stage_kind<Stage>, name};
  return std::move(*found);
}

analyzer_chain custom_chain(const stage_definition& definition, tokenizer splitter) {
  analyzer_chain chain{.splitter = std::move(splitter), .is_custom = true};
  for (const std::string& name : definition.options.list("char_filter"))
    append_stage(chain, require<char_filter>(definition, name, chain));
  for (const std::string& name : definition.options.list("filter"))
    append_stage(chain, require<token_filter>(definition, name, chain));
  chain.offset_gap = static_cast<std::uint32_t>(definition.count("offset_gap", 1));
  return chain;
}

analyzer_chain analyzer_of(const stage_definition& definition) {
  const settings& options = definition.options;
  if (definition.name.starts_with('_'))
    throw error{errors::illegal_argument, "analyzer name must not start with '_'. got \"{}\"",
                definition.name};
  if (options.text("type", "custom") != "custom")
    return chain_of_type(definition);
  if (!options.contains("tokenizer") && options.contains("type"))
    throw error{errors::illegal_argument,
                "Custom Analyzer [{}] must be configured with a tokenizer", definition.name};
  if (!options.contains("tokenizer"))
    throw error{errors::illegal_argument,
                "analyzer [{}] must specify either an analyzer type, or a tokenizer",
                definition.name};
  analyzer_chain chain =
      custom_chain(definition, require<tokenizer>(definition, options.text("tokenizer"), {}));
  chain.position_gap = static_cast<std::uint32_t>(
      definition.count("position_increment_gap", analyzer::default_position_gap));
  return chain;
}

analyzer_chain lowercase_normalizer() {
  return {.splitter = keyword_tokenizer(),
          .filters = {lowercase_filter()},
          .name = "lowercase",
          .position_gap = 0};
}

analyzer_chain normalizer_of(const stage_definition& definition) {
  const std::string owner = fmt::format("Custom normalizer [{}]", definition.name);
  if (definition.options.contains("tokenizer"))
    throw error{errors::illegal_argument, "{} cannot configure a tokenizer", owner};
  const std::string_view type = definition.options.text("type", "custom");
  if (type == "lowercase")
    return lowercase_normalizer();
  if (type != "custom")
    throw error{errors::illegal_argument, "Unknown normalizer type [{}] for [{}]", type,
                definition.name};
  analyzer_chain chain = custom_chain(definition, keyword_tokenizer());
  restrict_to_normalizer(chain, owner);
  return chain;
}

analyzer_map define_all(const stage_catalog& stages, std::string_view prefix,
                        analyzer_chain (*make)(const stage_definition&)) {
  analyzer_map defined;
  const settings all = stages.index_settings().under(prefix);
  for (const std::string& name : all.group_names()) {
    analyzer_chain chain = make({name, all.under(name + '.'), stages});
    chain.name = name;
    defined.emplace(name, std::make_shared<const analyzer>(std::move(chain)));
  }
  return defined;
}

}  // namespace

struct index_analysis::definitions {
  explicit definitions(const settings& index_settings) : stages(index_settings) {
    stages.check_definitions();
    analyzers = define_all(stages, "index.analysis.analyzer.", analyzer_of);
    normalizers = define_all(stages, "index.analysis.normalizer.", normalizer_of);
    normalizers.emplace("lowercase", std::make_shared<const analyzer>(lowercase_normalizer()));
    if (const auto found = analyzers.find("default"); found != analyzers.end())
      found->second->require_fit_for_indexing("default");
  }

  stage_catalog stages;
  analyzer_map analyzers;
  analyzer_map normalizers;
};

index_analysis::index_analysis(const settings& index_settings)
    : defined_(std::make_shared<const definitions>(index_settings)) {}

std::shared_ptr<const analyzer> index_analysis::find_analyzer(std::string_view name) const {
  const auto found = defined_->analyzers.find(name);
  return found == defined_->analyzers.end() ? built_in_analyzer(name) : found->second;
}

std::shared_ptr<const analyzer> index_analysis::find_normalizer(std::string_view name) const {
  const auto found = defined_->normalizers.find(name);
  return found == defined_->normalizers.end() ? nullptr : found->second;
}

const stage_catalog& index_analysis::stages() const noexcept {
  return defined_->stages;
}

}  // namespace troupe

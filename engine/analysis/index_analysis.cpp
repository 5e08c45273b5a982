#include "engine/analysis/stage_catalog.hpp"

#include <array>
#include <limits>
#include <vector>

#include "engine/analysis/stages.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

std::shared_ptr<const analyzer> chain(
    std::shared_ptr<const tokenizer> splitter,
    std::vector<std::shared_ptr<const token_filter>> filters = {}) {
  return std::make_shared<analyzer>(analyzer_chain{{},
                                    std::move(splitter), std::move(filters)});
}

std::shared_ptr<const analyzer> make_standard_analyzer(const settings& options) {
  const std::vector<std::string> stop_words = options.list("stopwords");
  if (!stop_words.empty() && stop_words.front() != "_none_")
    refuse_option(options, "stopwords");
  refuse_option(options, "stopwords_path");
  return chain(make_standard_tokenizer(options), {make_lowercase_filter({})});
}

template <auto MakeTokenizer>
std::shared_ptr<const analyzer> make_bare_analyzer(const settings& /*options*/) {
  return chain(MakeTokenizer({}));
}

template <class Part>
struct part_type {
  std::string_view name;
  std::shared_ptr<const Part> (*make)(const settings&);
  /// Whether its name alone is enough to use it.
  bool needs_no_options = true;
};

template <class Part>
struct built_in;

template <>
struct built_in<char_filter> {
  static constexpr std::string_view kind = "char_filter";
  static constexpr auto types = std::to_array<part_type<char_filter>>({
      {"mapping", make_mapping_filter, false},
  });
};

template <>
struct built_in<tokenizer> {
  static constexpr std::string_view kind = "tokenizer";
  static constexpr auto types = std::to_array<part_type<tokenizer>>({
      {"keyword", make_keyword_tokenizer},
      {"letter", make_letter_tokenizer},
      {"lowercase", make_lowercase_tokenizer},
      {"standard", make_standard_tokenizer},
      {"whitespace", make_whitespace_tokenizer},
  });
};

template <>
struct built_in<token_filter> {
  static constexpr std::string_view kind = "filter";
  static constexpr auto types = std::to_array<part_type<token_filter>>({
      {"lowercase", make_lowercase_filter},
  });
};

template <>
struct built_in<analyzer> {
  static constexpr std::string_view kind = "analyzer";
  static constexpr auto types = std::to_array<part_type<analyzer>>({
      {"default", make_standard_analyzer},
      {"keyword", make_bare_analyzer<make_keyword_tokenizer>},
      {"simple", make_bare_analyzer<make_lowercase_tokenizer>},
      {"standard", make_standard_analyzer},
      {"whitespace", make_bare_analyzer<make_whitespace_tokenizer>},
  });
};

/// Calls `use(name, definition)` for each definition under `index.analysis.<kind>`.
template <class Use>
void for_each_definition(const settings& index_settings, std::string_view kind, Use use) {
  const settings all = index_settings.under(fmt::format("index.analysis.{}.", kind));
  for (const std::string& name : all.group_names())
    use(name, all.under(name + '.'));
}

template <class Part>
void define_stages(const settings& index_settings, part_catalog<Part>& catalog) {
  for_each_definition(index_settings, built_in<Part>::kind,
                      [&](const std::string& name, const settings& definition) {
                        catalog.add(name, part_catalog<Part>::make(name, definition));
                      });
}

template <class Part>
std::shared_ptr<const Part> require(const part_catalog<Part>& catalog, std::string_view name,
                                    std::string_view owner) {
  auto found = catalog.find(name);
  if (!found)
    throw error{errors::illegal_argument, "Custom Analyzer [{}] failed to find {} under name [{}]",
                owner, built_in<Part>::kind, name};
  return found;
}

template <class Part>
std::vector<std::shared_ptr<const Part>> require_all(const part_catalog<Part>& catalog,
                                                     const settings& definition,
                                                     std::string_view owner) {
  std::vector<std::shared_ptr<const Part>> parts;
  for (const std::string& name : definition.list(built_in<Part>::kind))
    parts.push_back(require(catalog, name, owner));
  return parts;
}

}  // namespace

template <class Part>
std::shared_ptr<const Part> part_catalog<Part>::make(std::string_view name,
                                                     const settings& definition) {
  if (!definition.contains("type"))
    throw error{errors::illegal_argument, "{} [{}] must specify a type", built_in<Part>::kind,
                name};
  const std::string_view wanted = definition.text("type");
  for (const part_type<Part>& type : built_in<Part>::types)
    if (type.name == wanted)
      return type.make(definition);
  throw error{errors::illegal_argument, "Unknown {} type [{}] for [{}]", built_in<Part>::kind,
              wanted, name};
}

template <class Part>
std::shared_ptr<const Part> part_catalog<Part>::find(std::string_view name) const {
  static const auto ready_made = [] {
    decltype(defined_) parts;
    for (const part_type<Part>& type : built_in<Part>::types)
      if (type.needs_no_options)
        parts.emplace(type.name, type.make({}));
    return parts;
  }();
  for (const auto* parts : {&defined_, &ready_made})
    if (const auto found = parts->find(name); found != parts->end())
      return found->second;
  return nullptr;
}

template class part_catalog<char_filter>;
template class part_catalog<tokenizer>;
template class part_catalog<token_filter>;
template class part_catalog<analyzer>;

std::shared_ptr<const analyzer> built_in_analyzer(std::string_view name) {
  return part_catalog<analyzer>{}.find(name);
}

stage_catalog::stage_catalog(const settings& index_settings) {
  define_stages(index_settings, char_filters_);
  define_stages(index_settings, tokenizers_);
  define_stages(index_settings, token_filters_);
  for_each_definition(index_settings, "analyzer",
                      [this](const std::string& name, const settings& definition) {
                        analyzers_.add(name, make_analyzer(name, definition));
                      });
  for_each_definition(index_settings, "normalizer",
                      [this](const std::string& name, const settings& definition) {
                        normalizers_.emplace(name, make_normalizer(name, definition));
                      });
  normalizers_.emplace("lowercase", chain(make_keyword_tokenizer({}), {make_lowercase_filter({})}));
}

std::shared_ptr<const analyzer> stage_catalog::find_normalizer(std::string_view name) const {
  const auto found = normalizers_.find(name);
  return found == normalizers_.end() ? nullptr : found->second;
}

std::shared_ptr<const analyzer> stage_catalog::make_analyzer(std::string_view name,
                                                              const settings& definition) const {
  if (name.starts_with('_'))
    throw error{errors::illegal_argument, "analyzer name must not start with '_'. got \"{}\"",
                name};
  if (definition.text("type", "custom") != "custom")
    return part_catalog<analyzer>::make(name, definition);
  if (definition.contains("tokenizer"))
    return make_chain(name, definition, require(tokenizers_, definition.text("tokenizer"), name));
  if (definition.contains("type"))
    throw error{errors::illegal_argument,
                "Custom Analyzer [{}] must be configured with a tokenizer", name};
  throw error{errors::illegal_argument,
              "analyzer [{}] must specify either an analyzer type, or a tokenizer", name};
}

std::shared_ptr<const analyzer> stage_catalog::make_normalizer(std::string_view name,
                                                                const settings& definition) const {
  if (definition.contains("tokenizer"))
    throw error{errors::illegal_argument, "Custom normalizer [{}] cannot configure a tokenizer",
                name};
  const std::string_view type = definition.text("type", "custom");
  if (type == "lowercase")
    return chain(make_keyword_tokenizer({}), {make_lowercase_filter({})});
  if (type != "custom")
    throw error{errors::illegal_argument, "Unknown normalizer type [{}] for [{}]", type, name};
  return make_chain(name, definition, make_keyword_tokenizer({}));
}

std::shared_ptr<const analyzer> stage_catalog::make_chain(
    std::string_view owner, const settings& definition,
    std::shared_ptr<const tokenizer> splitter) const {
  const std::int64_t gap =
      definition.integer("position_increment_gap", analyzer::default_position_gap);
  if (gap < 0 || gap > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument, "[position_increment_gap] must be positive, got [{}]",
                gap};
  return std::make_shared<analyzer>(analyzer_chain{
      require_all(char_filters_, definition, owner), std::move(splitter),
      require_all(token_filters_, definition, owner), static_cast<std::uint32_t>(gap)});
}

struct index_analysis::definitions {
  stage_catalog stages;
};
index_analysis::index_analysis(const settings& index_settings)
    : defined_(std::make_shared<definitions>(definitions{stage_catalog{index_settings}})) {}
std::shared_ptr<const analyzer> index_analysis::find_analyzer(std::string_view name) const {
  return stages().find_analyzer(name);
}
std::shared_ptr<const analyzer> index_analysis::find_normalizer(std::string_view name) const {
  return stages().find_normalizer(name);
}
const stage_catalog& index_analysis::stages() const noexcept {
  return defined_->stages;
}

}  // namespace troupe

#include "engine/mapping/derived_fields.hpp"

#include <utility>
#include <vector>

#include "engine/analysis/derived_analyzers.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/sort_values.hpp"

namespace troupe {
namespace {

constexpr std::uint32_t longest_typed_prefix = 20;
constexpr shingle_padding typed_padding{.filler = ""};

/// A hidden field like `whole`, which takes its values from it and has no parts of its own.
field_mapping part_of(const field_mapping& whole, std::string_view suffix) {
  field_mapping part = whole;
  part.name += suffix;
  part.is_multi_field = part.is_hidden = true;
  part.stored = false;
  part.multi_fields.clear();
  part.copy_to.clear();
  part.prefixes = {};
  part.word_pairs = nullptr;
  part.extras = nullptr;
  return part;
}

void require_indexed(const field_mapping& field, std::string_view parameter) {
  if (!field.indexed)
    throw error{errors::illegal_argument, "Cannot set {} on unindexed field [{}]", parameter,
                field.name};
}

field_mapping prefixes_of(const field_mapping& field) {
  field_mapping prefixes = part_of(field, "._index_prefix");
  prefixes.type_name = "prefix";
  prefixes.layout.norms = false;
  return prefixes;
}

void add_prefixes(field_mapping& field, const json_value& lengths, field_publisher publish) {
  require_indexed(field, "index_prefixes");
  const auto least = static_cast<std::uint32_t>(lengths.find("min_chars")->as_integer());
  const auto most = static_cast<std::uint32_t>(lengths.find("max_chars")->as_integer());
  field_mapping prefixes = prefixes_of(field);
  prefixes.index_analyzer = with_prefixes(field.index_analyzer, least, most);
  if (prefixes.layout.postings == postings_detail::frequencies)
    prefixes.layout.postings = postings_detail::documents;
  field.prefixes = {&publish(std::move(prefixes)), least, most};
  field.multi_fields.push_back(field.prefixes.field);
}

field_mapping shingles_of(const field_mapping& field, std::string_view suffix, std::uint32_t size,
                          shingle_padding padding) {
  field_mapping shingles = part_of(field, suffix);
  for (auto* chain :
       {&shingles.index_analyzer, &shingles.search_analyzer, &shingles.phrase_analyzer})
    *chain = with_shingles(*chain, size, padding);
  return shingles;
}

void add_word_pairs(field_mapping& field, field_publisher publish) {
  require_indexed(field, "index_phrases");
  if (field.layout.postings != postings_detail::positions)
    throw error{errors::illegal_argument,
                "Cannot set index_phrases on field [{}] if positions are not enabled", field.name};
  field.word_pairs = &publish(shingles_of(field, "._index_phrase", 2, {}));
  field.multi_fields.push_back(field.word_pairs);
}

void add_typed_fields(field_mapping& field, std::uint32_t longest, field_publisher publish) {
  if (longest < 2 || longest > 4)
    throw error{errors::mapper_parsing,
                "[max_shingle_size] must be at least [2] and at most [4], got [{}]", longest};
  field_mapping prefixes = prefixes_of(field);
  prefixes.is_hidden = false;
  prefixes.index_analyzer =
      with_prefixes(with_shingles(field.index_analyzer, longest, {.filler = "", .pads_end = true}),
                    1, longest_typed_prefix, true);
  prefixes.search_analyzer = prefixes.phrase_analyzer =
      with_shingles(field.search_analyzer, longest, typed_padding);
  field_mapping& kept = publish(std::move(prefixes));
  field.multi_fields.push_back(&kept);
  if (field.indexed)
    field.prefixes = kept.prefixes = {&kept, 1, longest_typed_prefix};
  for (std::uint32_t size = 2; size <= longest; ++size) {
    field_mapping shingles = shingles_of(field, fmt::format("._{}gram", size), size, typed_padding);
    shingles.is_hidden = false;
    shingles.prefixes = field.prefixes;
    field.multi_fields.push_back(&publish(std::move(shingles)));
  }
}

void add_bounds(field_mapping& field, field_publisher publish) {
  const auto add = [&](std::string_view suffix) {
    field_mapping bounds = part_of(field, suffix);
    bounds.type_name.resize(bounds.type_name.find('_'));
    bounds.type = field_type_named(bounds.type_name).value();
    bounds.layout = exact_layout(bounds);
    return &publish(std::move(bounds));
  };
  field.extras = std::make_shared<const field_extras>(
      field_extras{.lower = add("._lower"), .upper = add("._upper")});
}

}  // namespace

void add_derived_fields(field_mapping& field, const definition& defined, field_publisher publish) {
  if (defined.has("index_prefixes"))
    add_prefixes(field, json_document{defined.json("index_prefixes")}.root(), publish);
  if (defined.flag("index_phrases"))
    add_word_pairs(field, publish);
  if (defined.type == "search_as_you_type")
    add_typed_fields(field, defined.count("max_shingle_size"), publish);
  if (field.type == field_type::range)
    add_bounds(field, publish);
  if (defined.type == "flattened")
    field.extras = std::make_shared<const field_extras>(field_extras{
        .keyed = &publish(part_of(field, "._keyed")), .depth_limit = defined.count("depth_limit")});
}

}  // namespace troupe

#include "engine/mapping/field_capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_patterns = 10'000;

constexpr auto filter_names = std::to_array<std::string_view>(
    {"+metadata", "-metadata", "-nested", "-multifield", "-parent"});

using index_list = std::vector<std::string_view>;

/// One field in one index.
struct capability {
  std::string_view type;
  bool is_searchable = false;
  bool is_aggregatable = false;
  /// JSON, or nothing.
  std::string_view meta{};
};

using capability_list = std::map<std::string_view, capability>;

/// Types that queries and aggregations treat alike are reported as one.
std::string_view family_of(const field_mapping& field) noexcept {
  if (field.type_name == "constant_keyword" || field.type_name == "wildcard")
    return "keyword";
  if (field.type_name == "match_only_text" || is_token_count(field))
    return name_of(field.type);
  return field.type_name;
}

capability capability_of(const field_mapping& field, const mapping& fields) {
  const bool is_opaque = field.type == field_type::binary;
  const definition* defined = fields.compiled().definition_of(field.name);
  return {family_of(field),
          !is_opaque && field.name != version_field && (field.indexed || field.doc_values),
          field.doc_values || field.type == field_type::index_name,
          defined == nullptr ? std::string_view{} : defined->json("meta")};
}

/// Finds the fields of one index that a request is about.
class field_finder {
public:
  field_finder(const capabilities_request& request, const mapping& fields) noexcept
      : request_(request), fields_(fields) {}

  [[nodiscard]] capability_list run() && {
    for (const std::string& pattern : request_.fields) {
      for (const field_mapping* field : declared_fields(fields_, pattern))
        add(field->name, *field);
      if (matches_wildcard(pattern, "_source") && !has_filter("-metadata") && wants("_source"))
        found_.emplace("_source", capability{"_source"});
      if (const field_mapping* key = fields_.find(pattern);
          key != nullptr && !key->term_prefix.empty())
        add(pattern, *key);
    }
    return std::move(found_);
  }

private:
  [[nodiscard]] bool has_filter(std::string_view name) const {
    return std::ranges::find(request_.filters, name) != request_.filters.end();
  }

  [[nodiscard]] bool wants(std::string_view type) const {
    return request_.types.empty() ||
           std::ranges::find(request_.types, type) != request_.types.end();
  }

  void add(std::string_view name, const field_mapping& field) {
    if (found_.contains(name) || has_filter(is_metadata_field(name) ? "-metadata" : "+metadata") ||
        (field.is_multi_field && has_filter("-multifield")) ||
        (!field.nested_path.empty() && has_filter("-nested")) || !wants(family_of(resolved(field))))
      return;
    found_.emplace(name, capability_of(resolved(field), fields_));
    if (has_filter("-parent"))
      return;
    for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
      const definition* parent = fields_.compiled().definition_of(name.substr(0, dot));
      if (parent != nullptr && parent->is_object())
        found_.emplace(name.substr(0, dot), capability{parent->type});
    }
  }

  const capabilities_request& request_;
  const mapping& fields_;
  capability_list found_;
};

void write_names(json_writer& out, std::string_view key, const index_list& names) {
  out.key(key).begin_array();
  for (const std::string_view name : names)
    out.string(name);
  out.end_array();
}

/// One type of one field, in all the indices that give it that type.
struct merged_capability {
  void add(std::string_view index, const capability& own) {
    indices.push_back(index);
    if (!own.is_searchable)
      not_searchable.push_back(index);
    if (!own.is_aggregatable)
      not_aggregatable.push_back(index);
    if (own.meta.empty() || own.meta == "{}")
      return;
    const json_document labels{own.meta};
    for (const json_value& label : labels.root())
      meta[std::string{label.key()}].emplace(label.text());
  }

  void write(json_writer& out, bool names_indices) const {
    out.key("searchable").boolean(not_searchable.empty());
    out.key("aggregatable").boolean(not_aggregatable.empty());
    if (names_indices)
      write_names(out, "indices", indices);
    if (!not_searchable.empty() && not_searchable.size() < indices.size())
      write_names(out, "non_searchable_indices", not_searchable);
    if (!not_aggregatable.empty() && not_aggregatable.size() < indices.size())
      write_names(out, "non_aggregatable_indices", not_aggregatable);
    if (meta.empty())
      return;
    out.key("meta").begin_object();
    for (const auto& [key, values] : meta)
      write_names(out, key, {values.begin(), values.end()});
    out.end_object();
  }

  index_list indices;
  index_list not_searchable;
  index_list not_aggregatable;
  std::map<std::string, std::set<std::string>> meta;
};

using type_list = std::map<std::string_view, merged_capability>;

void add_unmapped(type_list& types, const index_list& all) {
  std::set<std::string_view> mapped;
  for (const auto& [type, merged] : types)
    mapped.insert(merged.indices.begin(), merged.indices.end());
  for (const std::string_view index : all)
    if (!mapped.contains(index))
      types["unmapped"].add(index, {"unmapped"});
}

}  // namespace

void capabilities_request::check() const {
  if (fields.empty())
    throw validation_failure("no fields specified");
  if (fields.size() > max_patterns)
    throw error{errors::illegal_argument, "[fields] may have at most {} elements", max_patterns};
  for (const std::string& filter : filters)
    if (std::ranges::find(filter_names, filter) == filter_names.end())
      throw error{errors::illegal_argument, "Unknown field caps filter [{}]: use one of [{}]",
                  filter, fmt::join(filter_names, ", ")};
}

std::string describe_capabilities(const capabilities_request& request,
                                  std::span<const named_mapping> indices) {
  index_list names;
  std::map<std::string_view, type_list> by_field;
  // Indices of one series mostly have one mapping, which is then read once.
  std::map<std::string_view, capability_list> by_mapping;
  for (const named_mapping& each : indices) {
    names.push_back(each.index);
    const auto [known, is_new] = by_mapping.try_emplace(each.fields->json());
    if (is_new)
      known->second = field_finder{request, *each.fields}.run();
    for (const auto& [field, own] : known->second)
      by_field[field][own.type].add(each.index, own);
  }

  std::string json;
  json_writer out{json};
  write_names(out.begin_object(), "indices", names);
  out.key("fields").begin_object();
  for (auto& [field, types] : by_field) {
    if (request.include_unmapped)
      add_unmapped(types, names);
    out.key(field).begin_object();
    for (const auto& [type, merged] : types) {
      out.key(type).begin_object().key("type").string(type);
      out.key("metadata_field").boolean(is_metadata_field(field));
      merged.write(out, types.size() > 1);
      out.end_object();
    }
    out.end_object();
  }
  out.end_object().end_object();
  return json;
}

}  // namespace troupe

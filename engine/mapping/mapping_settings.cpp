#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/error.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/compiled_mapping.hpp"

namespace troupe {
namespace {

std::size_t limit(const settings& index_settings, std::string_view key, std::int64_t fallback) {
  const std::int64_t value = index_settings.integer(key, fallback);
  if (value < 0)
    throw error{errors::illegal_argument,
                "Failed to parse value [{}] for setting [{}] must be >= 0", value, key};
  return static_cast<std::size_t>(value);
}

bm25_parameters read_bm25(const settings& options) {
  const bm25_parameters usual;
  const bm25_parameters read{static_cast<float>(options.real("k1", usual.k1)),
                             static_cast<float>(options.real("b", usual.b))};
  if (!std::isfinite(read.k1) || read.k1 < 0)
    throw error{errors::illegal_argument,
                "illegal k1 value: {}, must be a non-negative finite value", read.k1};
  if (std::isnan(read.b) || read.b < 0 || read.b > 1)
    throw error{errors::illegal_argument, "illegal b value: {}, must be between 0 and 1", read.b};
  return read;
}

similarity_kind kind_of(std::string_view name, const settings& options) {
  if (!options.contains("type"))
    throw error{errors::illegal_argument, "Similarity [{}] must have an associated type", name};
  const std::string_view type = options.text("type");
  if (type == "BM25" || type == "LegacyBM25")
    return similarity_kind::bm25;
  if (type != "classic" && type != "boolean")
    throw error{
        errors::illegal_argument,
        "Similarity type [{}] for [{}] is not supported: use [BM25], [classic] or [boolean]", type,
        name};
  return type == "classic" ? similarity_kind::classic : similarity_kind::boolean;
}

similarity_options read_similarity(std::string_view name, const settings& options) {
  const similarity_kind kind = kind_of(name, options);
  for (const std::string& key : options.group_names()) {
    const bool is_known = key == "type" ||
                          (key == "discount_overlaps" && kind != similarity_kind::boolean) ||
                          ((key == "k1" || key == "b") && kind == similarity_kind::bm25);
    if (!is_known)
      throw error{errors::illegal_argument, "Unknown settings for similarity of type [{}]: [{}]",
                  options.text("type"), key};
  }
  return {kind, read_bm25(options), options.boolean("discount_overlaps", true)};
}

class limit_check {
public:
  explicit limit_check(const mapping_settings& limits) noexcept : limits_(limits) {}

  void visit_children(const definition& parent, std::string_view path, std::size_t depth) {
    for (const auto& [name, child] : parent.children) {
      if (child.is_metadata())
        continue;
      const std::string child_path = join_path(path, name);
      if (++fields_ > limits_.max_fields)
        throw error{errors::illegal_argument, "Limit of total fields [{}] has been exceeded",
                    limits_.max_fields};
      if (child.type == "nested" && ++nested_ > limits_.max_nested_fields)
        throw error{errors::illegal_argument, "Limit of nested fields [{}] has been exceeded",
                    limits_.max_nested_fields};
      if (child.is_object() && depth >= limits_.max_depth)
        throw error{errors::illegal_argument,
                    "Limit of mapping depth [{}] has been exceeded due to object field [{}]",
                    limits_.max_depth, child_path};
      if (utf16_size(name) > limits_.max_name_length)
        throw error{errors::illegal_argument,
                    "Field name [{}] is longer than the limit of [{}] characters", name,
                    limits_.max_name_length};
      visit_children(child, child_path, depth + 1);
    }
  }

private:
  const mapping_settings& limits_;
  std::size_t fields_ = 0;
  std::size_t nested_ = 0;
};

}  // namespace

void mapping_settings::check_limits(const definition& root) const {
  limit_check{*this}.visit_children(root, {}, 1);
}

mapping_settings::mapping_settings(const settings& index_settings)
    : all(index_settings),
      analysis(index_settings),
      coerce(index_settings.boolean("index.mapping.coerce", true)),
      ignore_malformed(index_settings.boolean("index.mapping.ignore_malformed", false)),
      ignore_above(static_cast<std::uint32_t>(std::min<std::size_t>(
          limit(index_settings, "index.mapping.ignore_above", field_mapping{}.ignore_above),
          field_mapping{}.ignore_above))),
      max_fields(limit(index_settings, "index.mapping.total_fields.limit", 1000)),
      max_depth(limit(index_settings, "index.mapping.depth.limit", 20)),
      max_nested_fields(limit(index_settings, "index.mapping.nested_fields.limit", 50)),
      max_nested_objects(limit(index_settings, "index.mapping.nested_objects.limit", 10'000)),
      max_name_length(limit(index_settings, "index.mapping.field_name_length.limit",
                            std::numeric_limits<std::int64_t>::max())) {
  const settings defined = index_settings.under("index.similarity.");
  for (const std::string& name : defined.group_names())
    similarities.emplace(name, read_similarity(name, defined.under(name + '.')));
  for (const std::string_view name : {"BM25", "boolean"})
    if (similarities.contains(name))
      throw error{errors::illegal_argument, "Cannot redefine built-in Similarity [{}]", name};
  similarities.emplace("BM25", similarity_options{});
  similarities.emplace("boolean", similarity_options{similarity_kind::boolean});
  similarities.emplace("classic", similarity_options{similarity_kind::classic});
  similarities.emplace("default", similarity_options{});
}

}  // namespace troupe

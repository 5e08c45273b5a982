#include "engine/aggregate/request.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/pipelines/pipeline.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/suggestion.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

struct known_type {
  std::string_view name;
  type_reader read;
};

constexpr auto known_types = std::to_array<known_type>({
    {"adjacency_matrix", read_adjacency_matrix},
    {"auto_date_histogram", read_auto_date_histogram},
    {"avg", read_avg},
    {"cardinality", read_cardinality},
    {"composite", read_composite},
    {"date_histogram", read_date_histogram},
    {"date_range", read_date_range},
    {"extended_stats", read_extended_stats},
    {"filter", read_filter},
    {"filters", read_filters},
    {"geo_bounds", read_geo_bounds},
    {"geo_centroid", read_geo_centroid},
    {"geo_distance", read_geo_distance},
    {"geohash_grid", read_geohash_grid},
    {"geotile_grid", read_geotile_grid},
    {"global", read_global},
    {"histogram", read_histogram},
    {"ip_range", read_ip_range},
    {"max", read_max},
    {"median_absolute_deviation", read_median_absolute_deviation},
    {"min", read_min},
    {"missing", read_missing},
    {"multi_terms", read_multi_terms},
    {"nested", read_nested},
    {"percentile_ranks", read_percentile_ranks},
    {"percentiles", read_percentiles},
    {"range", read_range},
    {"rare_terms", read_rare_terms},
    {"reverse_nested", read_reverse_nested},
    {"sampler", read_sampler},
    {"significant_terms", read_significant_terms},
    {"significant_text", read_significant_text},
    {"stats", read_stats},
    {"sum", read_sum},
    {"terms", read_terms},
    {"value_count", read_value_count},
    {"variable_width_histogram", read_variable_width_histogram},
    {"weighted_avg", read_weighted_avg},
});

/// Elasticsearch has these.
constexpr auto unsupported_types = std::to_array<std::string_view>(
    {"boxplot", "cartesian_bounds", "cartesian_centroid", "categorize_text", "children",
     "diversified_sampler", "frequent_item_sets", "geo_line", "geohex_grid", "ip_prefix",
     "matrix_stats", "parent", "random_sampler", "rate", "scripted_metric", "string_stats",
     "t_test", "time_series", "top_metrics"});

[[noreturn]] void refuse_type(std::string_view type) {
  if (std::ranges::find(unsupported_types, type) != unsupported_types.end())
    throw error{errors::illegal_argument, "the [{}] aggregation is not supported", type};
  std::vector<std::string_view> names{"top_hits"};
  for (const known_type& each : known_types)
    names.push_back(each.name);
  throw error{errors::parsing, "Unknown aggregation type [{}]{}", type, did_you_mean(type, names)}
      .caused_by({{"named_object_not_found_exception", 400}, "unknown field [{}]", type});
}

/// The members of the object under an aggregation's name.
struct definition_members {
  explicit definition_members(const json_value& named) {
    const std::string_view name = named.key();
    if (name.empty() || name.find_first_of("[]>") != std::string_view::npos)
      throw error{errors::parsing,
                  "Invalid aggregation name [{}]. Aggregation names can contain any character "
                  "except '[', ']', and '>'",
                  name};
    if (!named.is(json_kind::object))
      throw error{errors::parsing,
                  "Aggregation definition for [{}] starts with a [{}], expected a [START_OBJECT].",
                  name, named.token_name()};
    for (const json_value& member : named)
      add(name, member);
    if (body == nullptr)
      throw error{errors::parsing, "Missing definition for aggregation [{}]", name};
  }

  void add(std::string_view name, const json_value& member) {
    const std::string_view key = member.key();
    if (!member.is(json_kind::object))
      throw error{errors::parsing, "Expected [START_OBJECT] under [{}], but got a [{}] in [{}]",
                  key, member.token_name(), name};
    if (key == "meta") {
      meta = &member;
    } else if (key == "aggs" || key == "aggregations") {
      if (below != nullptr)
        throw error{errors::parsing, "Found two sub aggregation definitions under [{}]", name};
      below = &member;
    } else if (body != nullptr) {
      throw error{errors::parsing, "Found two aggregation type definitions in [{}]: [{}] and [{}]",
                  name, body->key(), key};
    } else {
      body = &member;
    }
  }

  [[nodiscard]] bool has_children() const noexcept { return below != nullptr && !below->empty(); }

  const json_value* body = nullptr;
  const json_value* meta = nullptr;
  const json_value* below = nullptr;
};

class tree_reader {
public:
  tree_reader(request& tree, std::vector<document_reference>& references,
              top_hits_reader read_top_hits) noexcept
      : tree_(tree), references_(references), read_top_hits_(read_top_hits) {}

  /// Reads the children of `parent`, or the top if that is null.
  void read_level(const json_value& section, aggregation* parent, std::size_t depth) {
    if (depth > request::max_depth)
      throw error{errors::illegal_argument,
                  "The nested depth of the aggregations exceeds the maximum of [{}]",
                  request::max_depth};
    auto& nodes = parent != nullptr ? parent->children : tree_.top;
    auto& pipelines = parent != nullptr ? parent->pipelines : tree_.pipelines;
    for (const json_value& named : section) {
      if (++count_ > request::max_aggregations)
        throw error{errors::illegal_argument, "A search may have at most [{}] aggregations",
                    request::max_aggregations};
      const definition_members members{named};
      const definition given{named.key(), *members.body, references_};
      if (std::shared_ptr<const pipeline> step = read_pipeline(given)) {
        if (members.has_children())
          throw error{errors::illegal_argument, "Aggregation [{}] cannot define sub-aggregations",
                      given.name};
        step->meta = members.meta;
        pipelines.push_back(std::move(step));
        continue;
      }
      aggregation& node = *nodes.emplace_back(read_node(given));
      node.meta = members.meta;
      node.parent = parent;
      if (!members.has_children())
        continue;
      if (node.form < aggregation::shape::one_bucket)
        throw error{{"aggregation_initialization_exception", 400},
                    "Aggregator [{}] of type [{}] cannot accept sub-aggregations",
                    node.name,
                    node.type};
      read_level(*members.below, &node, depth + 1);
    }
    if (!pipelines.empty())
      arrange_pipelines(pipelines, parent, nodes);
  }

private:
  [[nodiscard]] std::unique_ptr<aggregation> read_node(const definition& given) {
    const std::string_view type = given.body.key();
    const auto* known = std::ranges::find(known_types, type, &known_type::name);
    if (known == known_types.end() && type != "top_hits")
      refuse_type(type);
    std::unique_ptr<aggregation> node =
        known != known_types.end() ? known->read(given) : read_top_hits_(given);
    node->name = given.name;
    node->type = type;
    node->place = static_cast<std::uint32_t>(tree_.all.size());
    tree_.all.push_back(node.get());
    return node;
  }

  request& tree_;
  std::vector<document_reference>& references_;
  top_hits_reader read_top_hits_;
  std::size_t count_ = 0;
};

}  // namespace

aggregation::~aggregation() = default;

void definition::check_query(const json_value& clause) const {
  for (document_reference& reference : troupe::check_query(clause))
    if (std::ranges::find(references, reference) == references.end())
      references.push_back(std::move(reference));
}

void definition::refuse(const json_value& option) const {
  if (option.key() == "script")
    throw error{errors::illegal_argument,
                "aggregation [{}] of type [{}] has a [script], but scripts are not supported", name,
                body.key()};
  throw error{errors::malformed_json, "[{}] unknown field [{}]", body.key(), option.key()};
}

std::shared_ptr<const request> parse_aggregations(const json_value& section,
                                                  std::vector<document_reference>& references,
                                                  top_hits_reader read_top_hits) {
  if (!section.is(json_kind::object))
    throw error{errors::parsing, "Unknown key for a {} in [{}].", section.token_name(),
                section.key()};
  if (section.empty())
    return nullptr;
  auto tree = std::make_shared<request>();
  tree_reader{*tree, references, read_top_hits}.read_level(section, nullptr, 1);
  for (const aggregation* node : tree->all)
    node->check();
  return tree;
}

bool needs_every_shard(const request& wanted) noexcept {
  return std::ranges::any_of(wanted.all, &aggregation::needs_every_shard);
}

bool tree_needs_scores(const aggregation& node) noexcept {
  return node.needs_scores() || std::ranges::any_of(node.children, [](const auto& child) {
           return tree_needs_scores(*child);
         });
}

}  // namespace troupe::aggregate

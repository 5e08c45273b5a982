#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <utility>

#include "engine/mapping/source_path.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

nested_query::scoring read_score_mode(const json_value& option) {
  constexpr auto names = std::to_array<std::string_view>({"none", "avg", "sum", "min", "max"});
  const auto* found = std::ranges::find(names, option.as_text());
  if (found == names.end())
    throw error{errors::illegal_argument, "No score mode for child query [{}] found",
                option.text()};
  return static_cast<nested_query::scoring>(found - names.begin());
}

struct nested_options {
  const json_value* clause = nullptr;
  const json_value* inner_hits = nullptr;
  std::optional<std::string_view> path;
  nested_query::scoring score_mode = nested_query::scoring::avg;
  bool ignores_unmapped = false;
  float boost = 1;
};

nested_options read_options(query_reader& reader, const json_value& body) {
  nested_options options;
  for (const json_value& option : body) {
    if (option.key() == "query")
      options.clause = &option;
    else if (option.key() == "inner_hits")
      options.inner_hits = &option.as_object();
    else if (option.key() == "path")
      options.path = option.as_text();
    else if (option.key() == "score_mode")
      options.score_mode = read_score_mode(option);
    else if (option.key() == "ignore_unmapped")
      options.ignores_unmapped = option.as_bool();
    else
      reader.read_common_option("nested", option, options.boost);
  }
  if (!options.path || options.clause == nullptr)
    throw error{errors::illegal_argument, "[nested] requires '{}' field",
                options.path ? "query" : "path"};
  return options;
}

std::string_view name_of_hits(const nested_inner_hits& hits) {
  const json_value* name = hits.definition->find("name");
  return name != nullptr ? name->as_text() : hits.path;
}

void add_inner_hits(nested_inner_hits added, std::vector<nested_inner_hits>& siblings) {
  const std::string_view name = name_of_hits(added);
  if (std::ranges::find(siblings, name, name_of_hits) != siblings.end())
    throw error{errors::illegal_argument, "[inner_hits] already contains an entry for key [{}]",
                name};
  siblings.push_back(std::move(added));
}

/// Reads the clause at its own path. Its names count for the outer hits too, but its inner hits
/// show only within inner hits of this query.
query read_clause(query_reader& reader, const nested_options& options) {
  query_extras outer = std::exchange(reader.extras(), {});
  const std::string_view outer_path = std::exchange(reader.nested_path(), *options.path);
  query clause = reader.read(*options.clause);
  reader.nested_path() = outer_path;
  query_extras inner = std::exchange(reader.extras(), std::move(outer));

  if (options.inner_hits != nullptr)
    add_inner_hits({options.inner_hits,
                    std::string{*options.path},
                    clause,
                    {inner.named, std::move(inner.inner_hits)}},
                   reader.extras().inner_hits);
  std::ranges::move(inner.named, std::back_inserter(reader.extras().named));
  return clause;
}

}  // namespace

query read_nested(query_reader& reader, const json_value& body) {
  const nested_options options = read_options(reader, body);
  reader.require_expensive("joining");
  const std::string_view path = *options.path;
  if (reader.fields() != nullptr && !reader.fields()->is_nested(path)) {
    if (options.ignores_unmapped)
      return {match_none_query{}};
    return reader.on_index([path]() -> query {
      throw error{errors::illegal_argument, "[nested] failed to find nested object under path [{}]",
                  path};
    });
  }
  if (reader.fields() != nullptr && path_below(reader.nested_path(), path).empty())
    return {match_none_query{}};
  nested_query nested{.clauses = {},
                      .path = std::string{path},
                      .parent_path = std::string{reader.nested_path()},
                      .score_mode = options.score_mode};
  nested.clauses.push_back(read_clause(reader, options));
  return {std::move(nested), options.boost};
}

}  // namespace troupe

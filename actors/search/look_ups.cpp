#include "actors/search/look_ups.hpp"

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "actors/cluster/dated_names.hpp"
#include "actors/cluster/document_route.hpp"
#include "actors/search/get/get_service.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_look_ups = 10'000;
constexpr std::size_t max_looked_up_bytes = std::size_t{64} << 20;

/// With repeats, and with an empty index where the searched one is meant.
std::vector<document_reference> references_in(const parsed_search& search,
                                              const search_scope& scope) {
  std::vector<document_reference> found{search.references().begin(), search.references().end()};
  std::string_view last_filter;
  for (const search_scope::index& index : scope.indices) {
    if (index.alias_filter.empty() || index.alias_filter == last_filter)
      continue;
    last_filter = index.alias_filter;
    for (document_reference& reference : check_query(json_document{last_filter}.root()))
      found.push_back(std::move(reference));
  }
  return found;
}

struct wanted_documents {
  std::vector<document_reference> references;
  /// For each, how many clauses refer to it. Each of those copies what it needs.
  std::vector<std::size_t> uses;
};

wanted_documents documents_wanted(const parsed_search& search, const search_scope& scope) {
  wanted_documents wanted;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
  const auto add = [&](const std::string& index, const document_reference& reference) {
    const auto [place, is_new] =
        places.try_emplace({index, reference.id, reference.routing}, places.size());
    if (is_new) {
      wanted.references.push_back({index, reference.id, reference.routing});
      wanted.uses.push_back(0);
    }
    ++wanted.uses[place->second];
    if (places.size() > max_look_ups)
      throw error{errors::illegal_argument, "a search may look up at most [{}] documents",
                  max_look_ups};
  };
  for (const document_reference& reference : references_in(search, scope)) {
    if (!reference.index.empty()) {
      add(reference.index, reference);
      continue;
    }
    for (const search_scope::index& index : scope.indices)
      if (scope.clusters.empty() || scope.clusters[index.cluster].name.empty())
        add(index.name, reference);
  }
  return wanted;
}

routed_get route(const node_context& node, const cluster_state& state,
                 const document_reference& reference) {
  std::string name = reference.index;
  resolve_dated_names(name, node);
  const document_route found = route_for_read(state, name, reference.id, reference.routing);
  return {found.index, found.shard, {.id = reference.id, .only_source = true}};
}

std::vector<std::string_view> sources_of(document_answers& answers,
                                         std::span<const std::size_t> uses) {
  std::vector<std::string_view> sources;
  std::size_t bytes = 0;
  for (outcome<document_answer>& answer : answers) {
    const std::size_t times = uses[sources.size()];
    bytes += times * sources.emplace_back(answer.value().json).size();
  }
  if (bytes > max_looked_up_bytes)
    throw error{errors::illegal_argument,
                "the documents that a search looks up may take at most [{}] bytes, each counted "
                "once for every clause that refers to it",
                max_looked_up_bytes};
  return sources;
}

}  // namespace

bool needs_look_ups(const parsed_search& search, const search_scope& scope) {
  return !references_in(search, scope).empty();
}

void look_up_documents(const node_context& node, const cluster_state& state,
                       const get_service& gets, const parsed_search& search,
                       const search_scope& scope, callback<parsed_search> next) {
  wanted_documents wanted = documents_wanted(search, scope);
  if (wanted.references.empty())
    return next(search);
  std::vector<routed_get> routed;
  routed.reserve(wanted.references.size());
  for (const document_reference& reference : wanted.references)
    routed.push_back(route(node, state, reference));
  // The documents may be long, so they are parsed by a job.
  gets.read(std::move(routed), {},
            [&jobs = node.jobs, search, wanted = std::move(wanted),
             next = std::move(next)](outcome<document_answers> answers) mutable {
              jobs.submit(job_kind::search,
                          [search, wanted = std::move(wanted), answers = std::move(answers),
                           next = std::move(next)]() mutable {
                            next(attempt([&] {
                              return with_documents(search, wanted.references,
                                                    sources_of(answers.value(), wanted.uses));
                            }));
                          });
            });
}

}  // namespace troupe

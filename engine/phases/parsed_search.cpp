#include "engine/phases/parsed_search.hpp"

#include <mutex>
#include <string>
#include <vector>

#include "engine/phases/search_request.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

/// A search of more indices than this parses its query for each shard of the rest.
constexpr std::size_t max_kept_queries = 16;

const json_value* parse_if_any(capnp::Data::Reader text, json_document& into) {
  return text.size() == 0 ? nullptr : &into.parse(as_view(text));
}

query make_query(const json_value* clause, std::string_view alias_filter, const mapping& fields,
                 const query_context& context) {
  query wanted =
      clause != nullptr ? parse_query(*clause, fields, context) : query{match_all_query{}};
  if (alias_filter.empty())
    return wanted;
  bool_query narrowed;
  narrowed.must.push_back(std::move(wanted));
  narrowed.filter.push_back(parse_query(json_document{alias_filter}.root(), fields, context));
  return {std::move(narrowed)};
}

}  // namespace

struct parsed_search::shared {
  struct index_query {
    std::string index_name;
    std::shared_ptr<const mapping> fields;
    query wanted;
  };

  message<schema::Search> source;
  json_document body;
  json_document overrides;
  search_request request;
  std::mutex mutex;
  std::vector<index_query> queries;
};

parsed_search::parsed_search(message<schema::Search> source) : shared_(std::make_shared<shared>()) {
  const json_value* body = parse_if_any(source->getBody(), shared_->body);
  const json_value* overrides = parse_if_any(source->getOverrides(), shared_->overrides);
  shared_->request = parse_search_request(body, overrides, source->getTotalAsInteger());
  shared_->source = std::move(source);
}

const message<schema::Search>& parsed_search::source() const noexcept {
  return shared_->source;
}

const search_request& parsed_search::request() const noexcept {
  return shared_->request;
}

query parsed_search::query_for(std::string_view index_name,
                               const std::shared_ptr<const mapping>& fields,
                               std::string_view alias_filter) const {
  const std::scoped_lock lock{shared_->mutex};
  for (const shared::index_query& kept : shared_->queries)
    if (kept.fields == fields && kept.index_name == index_name)
      return kept.wanted;
  query wanted = make_query(request().query, alias_filter, *fields,
                            {.now = source()->getNow(), .index_name = index_name});
  if (shared_->queries.size() < max_kept_queries)
    shared_->queries.push_back({std::string{index_name}, fields, wanted});
  return wanted;
}

parsed_search parse_search(const search_text& text) {
  message_builder<schema::Search> search{64 + text.body.size() + text.overrides.size()};
  search->setBody(as_data(text.body));
  search->setOverrides(as_data(text.overrides));
  search->setNow(text.now);
  search->setTotalAsInteger(text.total_as_integer);
  return parsed_search{std::move(search).finish()};
}

}  // namespace troupe

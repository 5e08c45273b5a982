#include "engine/phases/parsed_search.hpp"

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "engine/base/amended_message.hpp"
#include "engine/mapping/flattened.hpp"
#include "engine/phases/index_queries.hpp"
#include "engine/phases/search_request.hpp"

namespace troupe {
namespace {

/// A search of more indices than this parses its query for each shard of the rest.
constexpr std::size_t max_kept_queries = 16;

const json_value* parse_if_any(capnp::Data::Reader text, json_document& into) {
  return text.size() == 0 ? nullptr : &into.parse(as_view(text));
}

void write_text(schema::Search::Builder out, const search_text& text) {
  out.setBody(as_data(text.body));
  out.setOverrides(as_data(text.overrides));
  out.setNow(text.now);
  out.setTotalAsInteger(text.total_as_integer);
  out.setTypedKeys(text.typed_keys);
  out.setIsScroll(text.is_scroll);
  out.setRefusesExpensive(!text.allows_expensive);
  out.setMaxBuckets(text.max_buckets);
  out.setRandomSeed(text.random_seed);
  if (!text.explained_id.empty())
    out.setExplainedId(as_data(text.explained_id));
}

}  // namespace

struct parsed_search::shared {
  struct kept_queries {
    /// As the shard gave it.
    std::shared_ptr<const mapping> fields;
    std::shared_ptr<const index_queries> queries;
  };

  void read_documents() {
    sources.reserve(source->getDocuments().size());
    for (const auto document : source->getDocuments())
      documents.push_back(
          {{std::string{as_view(document.getIndex())}, std::string{as_view(document.getId())},
            std::string{as_view(document.getRouting())}},
           &sources.emplace_back(as_view(document.getSource())).root()});
  }

  void fit(index_queries& out, std::string_view alias_filter) const {
    const mapping& fields = *out.fields;
    out.context = {.now = source->getNow(),
                   .index_name = out.index_name,
                   .documents = documents,
                   .random_seed = source->getRandomSeed(),
                   .allows_expensive = !source->getRefusesExpensive()};
    if (request.query != nullptr)
      out.wanted = parse_query(*request.query, fields, out.context, &out.extras);
    else if (!request.only_suggests())
      out.wanted = {match_all_query{}};
    if (request.post_filter != nullptr)
      out.post_filter = parse_query(*request.post_filter, fields, out.context, &out.extras);
    query_extras of_rescoring;  // Its names are shown, but not its inner hits.
    for (const rescore_request& stage : request.rescore)
      out.rescore.push_back(parse_query(*stage.rescore_query, fields, out.context, &of_rescoring));
    for (named_query& each : of_rescoring.named)
      out.extras.named.push_back(std::move(each));
    if (!alias_filter.empty())
      out.alias_filter = parse_query(json_document{alias_filter}.root(), fields, out.context);
  }

  message<schema::Search> source;
  json_document body;
  json_document overrides;
  search_request request;
  std::vector<document_reference> references;
  std::vector<json_document> sources;
  std::vector<looked_up_document> documents;
  std::mutex mutex;
  std::vector<kept_queries> kept;
};

parsed_search::parsed_search(message<schema::Search> source) : shared_(std::make_shared<shared>()) {
  const json_value* body = parse_if_any(source->getBody(), shared_->body);
  const json_value* overrides = parse_if_any(source->getOverrides(), shared_->overrides);
  const search_mode mode{source->getTotalAsInteger(), source->getTypedKeys(),
                         source->getIsScroll()};
  shared_->request = parse_search_request(body, overrides, mode, shared_->references);
  shared_->source = std::move(source);
  shared_->read_documents();
}

const message<schema::Search>& parsed_search::source() const noexcept {
  return shared_->source;
}

const search_request& parsed_search::request() const noexcept {
  return shared_->request;
}

std::span<const document_reference> parsed_search::references() const noexcept {
  return shared_->references;
}

std::shared_ptr<const index_queries> parsed_search::queries_for(
    std::string_view index_name, const std::shared_ptr<const mapping>& fields,
    std::string_view alias_filter) const {
  const std::scoped_lock lock{shared_->mutex};
  for (const shared::kept_queries& kept : shared_->kept)
    if (kept.fields == fields && kept.queries->index_name == index_name)
      return kept.queries;
  auto queries = std::make_shared<index_queries>();
  queries->index_name = index_name;
  queries->fields = mapping_for_request(fields);
  shared_->fit(*queries, alias_filter);
  if (shared_->kept.size() < max_kept_queries)
    shared_->kept.push_back({fields, queries});
  return queries;
}

parsed_search parse_search(const search_text& text) {
  message_builder<schema::Search> search{128 + text.body.size() + text.overrides.size()};
  write_text(*search, text);
  return parsed_search{std::move(search).finish()};
}

parsed_search with_documents(const parsed_search& search,
                             std::span<const document_reference> references,
                             std::span<const std::string_view> sources) {
  const auto missing = std::ranges::count_if(sources, &std::string_view::empty);
  return parsed_search{amended(search.source(), [&](schema::Search::Builder out) {
    auto documents = out.initDocuments(static_cast<unsigned>(std::ssize(sources) - missing));
    unsigned next = 0;
    for (std::size_t place = 0; place < sources.size(); ++place) {
      if (sources[place].empty())
        continue;
      auto document = documents[next++];
      document.setIndex(as_data(references[place].index));
      document.setId(as_data(references[place].id));
      document.setRouting(as_data(references[place].routing));
      document.setSource(as_data(sources[place]));
    }
  })};
}

}  // namespace troupe

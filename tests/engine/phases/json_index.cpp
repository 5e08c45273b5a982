#include "tests/engine/phases/json_index.hpp"

#include <deque>
#include <tuple>

#include "engine/base/error.hpp"
#include "engine/index/document_order.hpp"
#include "engine/index/format/document_store.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/index/segment_merger.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/searcher.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {

json_index::json_index(std::string_view properties, const std::vector<std::string>& sources,
                       std::string_view index_settings)
    : fields_(mapping::create(settings::from_json(json_document{index_settings}.root()),
                              fmt::format(R"({{"properties":{}}})", properties))) {
  const std::size_t count = sources.size();
  if (count < 20) {
    documents_ = view{{build(sources, 0, count)}};
    return;
  }
  const std::size_t part = count / 20;
  const std::vector<live_segment> inputs{build(sources, part, 6 * part),
                                         build(sources, 6 * part, 9 * part),
                                         build(sources, 9 * part, 18 * part)};
  manual_executor jobs;
  const merge_order order{inputs, index_sort_of(*fields_)};
  documents_ = view{{build(sources, 0, part),
                     live_segment{merge_segments(disk_, "merged", order, {false}, jobs)},
                     build(sources, 18 * part, count)}};
}

live_segment json_index::build(const std::vector<std::string>& sources, std::size_t first,
                               std::size_t end) {
  std::deque<std::string> ids;
  std::deque<parsed_document> parsed;
  std::vector<new_document> documents;
  document_parser parser;
  for (std::size_t place = first; place < end; ++place) {
    const std::string& id = ids.emplace_back(std::to_string(place));
    parsed.push_back(std::get<parsed_document>(parser.parse(*fields_, {id, {}, sources[place]})));
    documents.push_back({id, {}, "{}", {static_cast<std::int64_t>(place), 1, 1}, &parsed.back()});
  }
  sort_documents(documents, index_sort_of(*fields_));
  manual_executor jobs;
  const auto built = build_segment(disk_, std::to_string(first), documents, nullptr, jobs);
  const auto deleted = std::make_shared<doc_bitset>(built->doc_count());
  for (const std::string& id : ids) {
    if (is_deleted(std::stoi(id))) {
      const doc_id root = *built->find(hashed_id{id});
      set_bits(deleted->words().data(), built->block_start(root), root + 1);
    }
  }
  return live_segment{built, deleted};
}

int json_index::id_of(doc_id doc) const {
  const view::location found = documents_.locate(doc);
  return std::stoi(std::string{found.in.data().store().record(found.doc).id});
}

query json_index::parse(std::string_view clause) const {
  return parse_query(json_document{clause}.root(), *fields_, {.index_name = "index"});
}

json_index::page json_index::search(std::string_view clause, std::string_view sort,
                                    std::uint32_t size, std::string_view after) const {
  const json_document given{sort};
  std::vector<sort_request> keys;
  parse_sort(given.root(), keys);
  const query_context context{.index_name = "index"};
  const auto columns =
      sort_column::for_keys(keys, {*fields_, documents_, context, /*shard_slot=*/2});
  ranking order;
  order.size = size;
  order.count_up_to = ranking::count_all;
  for (const sort_column& column : columns)
    order.sort.push_back(column.key());
  if (!after.empty())
    order.after = sort_column::read_after(columns, json_document{after}.root());
  const searcher source{documents_, parse(clause), {.is_profiled = true}};
  const ranked_hits ranked = source.rank(order);

  page found{{}, {}, ranked.total, source.documents_examined()};
  const sort_value* value = ranked.sort_values.data();
  for (const ranked_hit& hit : ranked.hits) {
    found.ids.push_back(id_of(hit.doc));
    json_writer out{found.values.emplace_back()};
    out.begin_array();
    for (const sort_column& column : columns)
      column.write(out, *value++);
    out.end_array();
  }
  return found;
}

std::string json_index::refusal_of(std::string_view clause, std::string_view sort) const {
  try {
    std::ignore = search(clause, sort, 1);
    return "accepted";
  } catch (const error& failure) {
    return failure.status() == 400 ? failure.reason() : "not a 400";
  }
}

}  // namespace troupe

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "schema/search.capnp.h"

// Checks on what another cluster sends. Each throws `errors::internal` for a value that no shard
// could have written, before anything is sized or addressed by it.
namespace troupe {

class json_document;
struct suggest_request;

/// What a shard was asked for.
struct answer_limits {
  /// The most hits that it may rank.
  std::uint32_t window;
  bool also_fetch;
  const suggest_request* suggest = nullptr;
};

void expect_sound(bool is_sound, std::string_view what);

void check_terms(schema::Terms::Reader terms, std::uint32_t count);
void check_statistics(schema::Statistics::Reader numbers);
/// It must be a JSON object that can be copied into a reply. Overwrites `parsed`.
void check_hit(std::string_view hit, json_document& parsed);
/// There must be `count` such hits.
void check_hits(schema::FetchResult::Reader hits, std::size_t count);

void check_answer(schema::QueryResult::Reader answer, answer_limits limits);
void check_answer(schema::GroupsResult::Reader answer, answer_limits limits);
inline void check_answer(schema::Statistics::Reader answer, answer_limits /*limits*/) {
  check_statistics(answer);
}
/// The mergers of aggregations check what they read.
inline void check_answer(schema::RefineResult::Reader /*answer*/, answer_limits /*limits*/) {}
inline void check_answer(schema::CanMatchResult::Reader /*answer*/, answer_limits /*limits*/) {}

}  // namespace troupe

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/doc_bitset.hpp"

namespace troupe {

class mapping;
class searcher;
class sort_column;
class view;
struct explanation;
struct hits_request;
struct query;
struct query_context;
struct query_extras;
struct ranked_hits;

/// One search on one shard, as far as its hits show it.
struct page_source {
  const mapping& fields;
  const view& documents;
  /// For highlight queries and the sorts of inner hits. Names the index.
  const query_context& context;
  /// The request's query as it was parsed, without an alias's or a group's filter. It is
  /// highlighted, and read only if highlights are wanted. Null matches everything.
  const query* wanted;
  /// What the request's queries ask to be shown. May be null.
  const query_extras* extras;
  /// Explains the hits, and lends its statistics to named queries and inner hits.
  const searcher& ranked_by;
  /// If set, turns the explanation of a document's first score into that of its last.
  std::function<explanation(doc_id, explanation)> explain_rescoring{};
  /// If set, rescores the best `rescore_window` hits of a `top_hits` as the search does its own.
  std::function<void(ranked_hits&, const std::function<bool()>& should_stop)> rescore{};
  std::uint32_t rescore_window = 0;
  /// An explained hit shows these as `_shard` and `_node`.
  std::uint32_t shard_number = 0;
  std::string_view node_id{};
  /// Whether the total of inner hits is a bare number.
  bool total_as_integer = false;
  /// If set, it is asked now and then, and once it says true `write` throws `errors::cancelled`.
  std::function<bool()> should_stop{};
  /// Where the hits are, if they are nested documents.
  std::string_view nested_path{};
};

/// Hits as the client will see them, one after another.
struct written_page {
  std::string json;
  std::vector<std::uint32_t> ends;
};

/// Turns ranked documents into finished hits. Borrows all that it is given, `source` too. Use from
/// one thread.
class page_writer {
public:
  /// `columns` stand for `wanted.sort`.
  page_writer(const hits_request& wanted, std::span<const sort_column> columns,
              const page_source& source);
  ~page_writer();

  /// Writes the hits at `ranks`, in that order. Throws a 400 for a hit that cannot be shown as was
  /// asked, and a 429 if the page grows too large.
  [[nodiscard]] written_page write(const ranked_hits& ranked, std::span<const std::uint32_t> ranks);

private:
  class level;

  const hits_request& wanted_;
  std::span<const sort_column> columns_;
  const page_source& source_;
  /// Made for the first hit, so that a shard without any does no work.
  std::unique_ptr<level> top_;
};

/// Throws a 400 if the hits, or the inner hits in `extras`, pass the limits of the index or name
/// what it lacks. Call it before ranking, so that a search fails alike with and without hits. Costs
/// nothing for a plain request. `extras` may be null.
void check_page(const hits_request& wanted, const query_extras* extras, const mapping& fields,
                const query_context& context);

/// About how long it takes to write one hit. `extras` may be null.
[[nodiscard]] std::chrono::microseconds hit_cost(const hits_request& wanted,
                                                 const query_extras* extras) noexcept;

}  // namespace troupe

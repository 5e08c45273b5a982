#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "schema/suggest.capnp.h"

// A search's `suggest` section: read once, run on each shard, and merged.
namespace troupe {

class json_value;
class mapping;
class view;
struct query_context;
struct suggest_request;

/// The result borrows `section`. Null if that names no suggester. Throws a 400.
[[nodiscard]] std::shared_ptr<const suggest_request> parse_suggest(const json_value& section);

/// The shard that suggests.
struct suggest_source {
  const mapping& fields;
  const view& documents;
  /// For the query of a `collate`.
  const query_context& context;
};

/// About how long `suggest` takes. Walks no dictionary.
[[nodiscard]] std::chrono::microseconds suggest_cost(const suggest_request& request,
                                                     const suggest_source& shard);

/// Gives the JSON object that a document of the view would be as a hit with this score.
using completion_hit_writer =
    absl::FunctionRef<std::string(std::uint32_t doc, float score, std::string_view nested_path)>;

/// Throws a 400 if the request does not fit the index. Once `should_stop` says true, it gives no
/// more options and returns false.
bool suggest(const suggest_request& request, const suggest_source& shard,
             completion_hit_writer write_hit, absl::FunctionRef<bool()> should_stop,
             schema::Suggestions::Builder out);

/// Whether another cluster's answer is one that a shard could have given to `request`.
[[nodiscard]] bool is_sound_answer(const suggest_request& request,
                                   schema::Suggestions::Reader answer);

/// Merges the shards' suggestions as they arrive, in any order. Borrows the request, and copies
/// what it needs of the answers.
class suggestion_merger {
public:
  explicit suggestion_merger(const suggest_request& request);
  suggestion_merger(suggestion_merger&& other) noexcept;
  suggestion_merger& operator=(suggestion_merger&& other) noexcept;
  ~suggestion_merger();

  /// `slot` is the shard's place in the search, and breaks ties.
  void add(std::uint32_t slot, schema::Suggestions::Reader answer);

  /// The value of the reply's `suggest`. Throws a 400 if indices split a text in different ways.
  [[nodiscard]] std::string finish(bool typed_keys);

private:
  struct merged;

  const suggest_request* request_;
  std::vector<merged> suggesters_;
};

}  // namespace troupe

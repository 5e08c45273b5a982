#include "actors/search/copy_chooser.hpp"

#include <algorithm>
#include <tuple>

#include "actors/cluster/read_preference.hpp"
#include "actors/cluster/routing.hpp"
#include "actors/protocol/search_scope.hpp"
#include "actors/search/node_pace.hpp"

namespace troupe {
namespace {

using std::chrono::nanoseconds;

/// A node is much slower than another if it takes this many times as long, and this much more.
constexpr int slow_factor = 3;
constexpr std::chrono::milliseconds slow_margin{20};
/// Nodes and indices come and go. What is kept of them is only a hint, so past this it is dropped.
constexpr std::size_t max_remembered = 100'000;

/// `expected` is by node.
void arrange_copies(search_scope::shard& shard, const std::vector<search_scope::node>& nodes,
                    const std::vector<nanoseconds>& expected, std::uint32_t turn) {
  nanoseconds quickest = std::chrono::hours{24};
  for (const std::uint32_t node : shard.copies)
    if (nodes[node].is_linked)
      quickest = std::min(quickest, expected[node]);

  using drawbacks = std::tuple<bool, bool, bool>;
  absl::InlinedVector<std::tuple<drawbacks, std::uint32_t, std::uint32_t>, 4> ranked;
  for (std::uint32_t place = 0; place < shard.copies.size(); ++place) {
    const std::uint32_t node = shard.copies[place];
    const bool is_slow = expected[node] > quickest * slow_factor + slow_margin;
    ranked.emplace_back(drawbacks{!nodes[node].is_linked, place >= shard.preferred, is_slow}, place,
                        node);
  }
  std::sort(ranked.begin(), ranked.end());

  std::uint32_t equals = 0;
  for (std::size_t place = 0; place < ranked.size(); ++place) {
    shard.copies[place] = std::get<2>(ranked[place]);
    equals += std::get<0>(ranked[place]) == std::get<0>(ranked[0]) ? 1 : 0;
  }
  std::rotate(shard.copies.begin(), shard.copies.begin() + turn % equals,
              shard.copies.begin() + equals);
}

bool has_choice(const search_scope::shard& shard) {
  return shard.copies.size() > 1;
}

}  // namespace

void copy_chooser::arrange(search_scope& scope, const read_preference& preference) {
  if (std::ranges::none_of(scope.shards, has_choice))
    return;
  std::vector<std::uint32_t> turns = take_turns(scope);
  std::vector<nanoseconds> expected(scope.nodes.size());
  if (preference.what == read_preference::kind::custom) {
    std::ranges::fill(turns, static_cast<std::uint32_t>(routing_hash(preference.argument)));
  } else {
    const auto now = node_.now();
    for (std::size_t node = 0; node < expected.size(); ++node)
      expected[node] = scope.nodes[node].pace->expected(now);
  }
  for (search_scope::shard& shard : scope.shards)
    if (has_choice(shard))
      arrange_copies(shard, scope.nodes, expected, turns[shard.index] + shard.number);
}

std::vector<std::uint32_t> copy_chooser::take_turns(search_scope& scope) {
  std::vector<std::uint32_t> turns;
  turns.reserve(scope.indices.size());
  const std::scoped_lock lock{mutex_};
  if (paces_.size() + turns_.size() > max_remembered) {
    paces_.clear();
    turns_.clear();
  }
  for (search_scope::node& node : scope.nodes) {
    std::shared_ptr<node_pace>& pace = paces_[node.id];
    if (!pace)
      pace = std::make_shared<node_pace>();
    node.pace = pace;
  }
  for (const search_scope::index& index : scope.indices)
    turns.push_back(turns_[index.uuid]++);
  return turns;
}

}  // namespace troupe

#include "actors/shard/held_views.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "actors/cluster/cluster_service.hpp"
#include "actors/protocol/reader.hpp"
#include "actors/protocol/view_hold.hpp"
#include "actors/runtime/actor.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds sweep_interval{500};
constexpr std::size_t max_token_bytes = 64;
constexpr error_kind too_many_scrolls{"too_many_scroll_contexts_exception", 429};

/// The index as the search names it, and the number.
using shard_name = std::pair<std::string, std::uint32_t>;

shard_name name_of_shard(schema::Target::Reader target) {
  return {std::string{as_view(target.getIndexName())}, target.getShard().getNumber()};
}

bool is_open(const cluster_state& state, std::string_view index_uuid) {
  const index_ptr index = state.find_by_uuid(index_uuid);
  return index && !index->closed;
}

struct hold {
  struct entry {
    std::string index_uuid;
    std::shared_ptr<held_shard> held;
  };

  [[nodiscard]] bool is_in_use() const {
    return std::ranges::any_of(shards,
                               [](const auto& each) { return each.second.held.use_count() > 1; });
  }

  milliseconds keep_alive{};
  std::chrono::steady_clock::time_point last_used{};
  std::string id{};
  std::map<shard_name, entry> shards{};
};

/// By token.
using hold_map = std::map<std::string, hold, std::less<>>;

void check_room(std::size_t open, schema::HoldKind kind, const settings& cluster) {
  const bool is_scroll = kind == schema::HoldKind::SCROLL;
  const std::string_view key =
      is_scroll ? "search.max_open_scroll_context" : "search.max_open_pit_context";
  if (const std::int64_t limit = cluster.integer(key, is_scroll ? 500 : 300);
      std::cmp_greater_equal(open, limit))
    throw error{is_scroll ? too_many_scrolls : errors::rejected,
                "Trying to create too many {} contexts. Must be less than or equal to: [{}]. This "
                "limit can be set by changing the [{}] setting.",
                is_scroll ? "scroll" : "Point In Time", limit, key};
}

/// Calls `sweep` at intervals until it returns false. Only its timer keeps the actor alive.
void sweep_later(caf::scheduled_actor* self, std::function<bool()> sweep) {
  run_after(self, sweep_interval, [self, sweep = std::move(sweep)] {
    if (sweep())
      sweep_later(self, sweep);
  });
}

caf::behavior sweeper_behavior(caf::event_based_actor* self, std::function<bool()> sweep) {
  prepare_actor(self);
  sweep_later(self, std::move(sweep));
  return {[](done) {}};  // An actor without a behaviour would quit at once.
}

}  // namespace

struct held_views::table {
  table(const node_context& node, const cluster_service& cluster, users served)
      : node(node), cluster(cluster), served(served) {}

  [[nodiscard]] hold_map& of_kind(schema::HoldKind kind) {
    return kind == schema::HoldKind::SCROLL ? scrolls : points_in_time;
  }

  /// As in Elasticsearch, a keep-alive only grows.
  void renew(hold& used, schema::Target::Hold::Reader asked, const cluster_state& state) const {
    const auto longest = std::chrono::duration_cast<milliseconds>(
        std::max(longest_keep_alive(state.globals().settings), std::chrono::nanoseconds{}));
    const milliseconds wanted{std::min<std::uint64_t>(asked.getKeepAliveMillis(), longest.count())};
    used.keep_alive = std::max(used.keep_alive, wanted);
    used.last_used = node.now();
  }

  /// Returns whether any hold is left.
  bool sweep() {
    const std::scoped_lock lock{mutex};
    if (is_stopped)
      return false;
    const state_ptr state = cluster.state();
    const bool has_changed = std::exchange(swept_by, state).lock() != state;
    for (hold_map* holds : {&scrolls, &points_in_time})
      for (auto each = holds->begin(); each != holds->end();)
        each = lives_on(each->second, has_changed ? state.get() : nullptr) ? std::next(each)
                                                                           : holds->erase(each);
    is_swept = !scrolls.empty() || !points_in_time.empty();
    return is_swept;
  }

  [[nodiscard]] bool lives_on(hold& held, const cluster_state* changed) const {
    if (changed != nullptr)
      std::erase_if(held.shards, [changed](const auto& each) {
        return !is_open(*changed, each.second.index_uuid);
      });
    const auto now = node.now();
    if (held.is_in_use())
      held.last_used = now;
    return !held.shards.empty() && now - held.last_used <= held.keep_alive;
  }

  const node_context& node;
  const cluster_service& cluster;
  users served;
  std::mutex mutex;
  hold_map scrolls;
  hold_map points_in_time;
  std::weak_ptr<const cluster_state> swept_by;
  /// Whether a sweeper is running.
  bool is_swept = false;
  bool is_stopped = false;
};

held_views::held_views(const node_context& node, const cluster_service& cluster, users served)
    : table_(std::make_shared<table>(node, cluster, served)) {}

std::shared_ptr<held_shard> held_views::keep(schema::Target::Reader target,
                                             const std::shared_ptr<shard_search>& search) {
  const schema::Target::Hold::Reader asked = target.getHold();
  const std::string token{as_view(asked.getToken())};
  expect_sound(!token.empty() && token.size() <= max_token_bytes, "token");
  auto held = std::make_shared<held_shard>();
  held->shard = search->shard();
  if (asked.getKind() == schema::HoldKind::SCROLL)
    held->scroll = search;

  const state_ptr state = table_->cluster.state();
  const std::scoped_lock lock{table_->mutex};
  if (table_->is_stopped)
    throw error{errors::unanswered, "the node is stopping"};
  hold_map& holds = table_->of_kind(asked.getKind());
  if (!holds.contains(token))
    check_room(holds.size(), asked.getKind(), state->globals().settings);
  hold& opened = holds[token];
  opened.shards[name_of_shard(target)] = {std::string{as_view(target.getShard().getIndexUuid())},
                                          held};
  table_->renew(opened, asked, *state);
  if (!std::exchange(table_->is_swept, true))
    table_->node.system.spawn<caf::hidden>(sweeper_behavior,
                                           std::function<bool()>{[weak = std::weak_ptr{table_}] {
                                             const auto alive = weak.lock();
                                             return alive && alive->sweep();
                                           }});
  return held;
}

std::shared_ptr<held_shard> held_views::find(schema::Target::Reader target) {
  const schema::Target::Hold::Reader asked = target.getHold();
  const state_ptr state = table_->cluster.state();
  const std::scoped_lock lock{table_->mutex};
  hold_map& holds = table_->of_kind(asked.getKind());
  if (const auto found = holds.find(as_view(asked.getToken())); found != holds.end()) {
    table_->renew(found->second, asked, *state);
    const auto shard = found->second.shards.find(name_of_shard(target));
    if (shard != found->second.shards.end() && is_open(*state, shard->second.index_uuid))
      return shard->second.held;
  }
  throw no_such_context(as_view(asked.getToken()));
}

message<schema::HoldsResult> held_views::serve(schema::HoldsRequest::Reader request) {
  using action = schema::HoldsRequest::Action;
  const std::string_view token = as_view(request.getToken());
  const bool is_member = table_->served == users::members;
  expect_sound(is_member || !token.empty(), "token");

  const std::scoped_lock lock{table_->mutex};
  hold_map& holds = table_->of_kind(request.getKind());
  const auto [first, end] =
      token.empty() ? std::pair{holds.begin(), holds.end()} : holds.equal_range(token);
  message_builder<schema::HoldsResult> result;
  auto listed = result->initHolds(static_cast<unsigned>(std::distance(first, end)));
  unsigned place = 0;
  for (auto each = first; each != end; ++each, ++place) {
    hold& held = each->second;
    if (request.getAction() == action::LABEL && is_member)
      held.id = as_view(request.getId());
    listed[place].setId(as_data(held.id));
    listed[place].setKeepAliveMillis(static_cast<std::uint64_t>(held.keep_alive.count()));
    listed[place].setShardCount(static_cast<std::uint32_t>(held.shards.size()));
  }
  if (request.getAction() == action::RELEASE)
    holds.erase(first, end);
  return std::move(result).finish();
}

void held_views::stop() {
  const std::scoped_lock lock{table_->mutex};
  table_->is_stopped = true;
  table_->scrolls.clear();
  table_->points_in_time.clear();
}

}  // namespace troupe

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/stateful_actor.hpp>
#include <map>
#include <numeric>

#include "actors/cluster/resolve.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "actors/search/copy_chooser.hpp"
#include "actors/search/failures.hpp"
#include "actors/search/get/actors.hpp"
#include "actors/search/node_pace.hpp"
#include "actors/search/scope_builder.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// Long enough for a frozen node to lose its links and its place.
constexpr auto failover_patience = 5s;
/// A refresh may be slow. A node that does not answer at all loses its link much sooner.
constexpr auto getter_patience = 1min;

/// Places in `gatherer::shards_`, ascending.
using slot_list = std::vector<std::uint32_t>;

class gatherer {
public:
  gatherer(gatherer_actor::pointer self, const get_surroundings& around, get_order order,
           reply<get_report> out)
      : self_(self), around_(around), order_(std::move(order)), out_(std::move(out)) {}

  void start() {
    std::map<std::pair<std::string_view, std::uint32_t>, std::vector<std::uint32_t>> by_shard;
    for (std::uint32_t place = 0; place < order_.gets.size(); ++place)
      by_shard[{order_.gets[place].index->uuid, order_.gets[place].shard}].push_back(place);
    for (auto& [id, places] : by_shard)
      shards_.push_back({order_.gets[places.front()].index, id.second, std::move(places)});
    report_.answers.resize(order_.gets.size(), document_answer{});
    unsettled_ = order_.gets.size();
    slot_list all(shards_.size());
    std::iota(all.begin(), all.end(), 0);
    step([&] { dispatch(std::move(all)); });
  }

private:
  struct shard {
    index_ptr index;
    std::uint32_t number;
    /// Places in the order's gets.
    std::vector<std::uint32_t> unread;
    /// The nodes that have failed it since it last waited, and the last of their failures.
    std::vector<std::string> tried{};
    std::optional<error> failure{};
    bool may_recover = false;
  };

  /// Sends each shard's unread documents to the best copy that has not failed them.
  void dispatch(slot_list slots) {
    const search_scope scope = locate(slots);
    std::vector<slot_list> by_node(scope.nodes.size());
    slot_list waiting;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const search_scope::shard& located = scope.shards[i];
      shard& own = shards_[slots[i]];
      const auto* const untried = std::ranges::find_if(located.copies, [&](std::uint32_t node) {
        return std::ranges::find(own.tried, scope.nodes[node].id) == own.tried.end();
      });
      if (untried != located.copies.end()) {
        by_node[*untried].push_back(slots[i]);
        continue;
      }
      if (located.absence) {
        own.failure = located.absence->cause;
        own.may_recover = located.absence->is_opening;
      }
      own.tried.clear();
      if (std::exchange(own.may_recover, false) && elapsed() < failover_patience)
        waiting.push_back(slots[i]);
      else
        give_up(own, *own.failure);
    }
    for (std::size_t node = 0; node < by_node.size(); ++node)
      if (!by_node[node].empty())
        ask_node(scope.nodes[node], by_node[node]);
    if (!waiting.empty())
      run_after(self_, std::clamp<std::chrono::nanoseconds>(elapsed() / 4, 10ms, 100ms),
                [this, waiting] { step([&] { dispatch(waiting); }); });
  }

  /// Drops from `slots` those that need no copy any more. The scope has a shard for each other.
  [[nodiscard]] search_scope locate(slot_list& slots) {
    const state_ptr state = around_.cluster.state();
    scope_builder builder{*state, order_.options.preference};
    index_ptr added;
    for (const std::uint32_t slot : slots) {
      shard& own = shards_[slot];
      const index_ptr index = state->find_by_uuid(own.index->uuid);
      if (!index)
        give_up(own, no_such_index(own.index->name));
      if (own.unread.empty())
        continue;
      if (std::exchange(added, index) != index)
        builder.add_index(*index);
      builder.add_shard(own.number);
    }
    std::erase_if(slots, [this](std::uint32_t slot) { return shards_[slot].unread.empty(); });
    search_scope scope = std::move(builder).finish();
    note_links(scope, around_.peers);
    around_.chooser.arrange(scope, order_.options.preference);
    return scope;
  }

  void ask_node(const search_scope::node& node, const slot_list& slots) {
    const pace_timer timer{node.pace.get(), around_.node};
    ask_from(self_, around_.peers.to<getter_actor>(node.id), caf::duration{getter_patience},
             request_for(slots),
             [this, node, slots, timer](outcome<wire<schema::GetResult>> answer) {
               timer.stop(around_.node);
               step([&] {
                 if (answer.ok())
                   take_documents(node.id, slots, *answer.value());
                 else
                   for (const std::uint32_t slot : slots)
                     note_failure(shards_[slot], node.id, answer.failure());
                 if (unsettled_ > 0)
                   dispatch(slots);
               });
             });
  }

  [[nodiscard]] wire<schema::GetRequest> request_for(const slot_list& slots) const {
    unsigned count = 0;
    for (const std::uint32_t slot : slots)
      count += static_cast<unsigned>(shards_[slot].unread.size());
    message_builder<schema::GetRequest> request{128 * (slots.size() + count)};
    request->setRealtime(order_.options.realtime);
    request->setRefresh(order_.options.refresh);
    auto shards = request->initShards(static_cast<unsigned>(slots.size()));
    auto documents = request->initDocuments(count);
    unsigned next = 0;
    for (unsigned i = 0; i < shards.size(); ++i) {
      const shard& own = shards_[slots[i]];
      shards[i].initId().setIndexUuid(own.index->uuid);
      shards[i].getId().setNumber(own.number);
      shards[i].setIndexName(as_data(own.index->name));
      for (const std::uint32_t place : own.unread) {
        documents[next].setShard(i);
        order_.gets[place].wanted.write(documents[next++]);
      }
    }
    return std::move(request).finish();
  }

  void take_documents(const std::string& node, const slot_list& slots,
                      schema::GetResult::Reader result) {
    const auto documents = result.getDocuments();
    expect_sound(documents.size() > 0, "number of documents");
    unsigned next = 0;
    for (const std::uint32_t slot : slots) {
      shard& own = shards_[slot];
      for (const std::uint32_t place : std::exchange(own.unread, {}))
        if (next == documents.size() || !take_document(own, node, place, documents[next++]))
          own.unread.push_back(place);
    }
    check_answer_size(bytes_);
  }

  /// False if another copy is to be asked for it.
  [[nodiscard]] bool take_document(shard& own, const std::string& node, std::uint32_t place,
                                   schema::GetResult::Document::Reader document) {
    if (!document.hasFailure()) {
      bytes_ += document.getJson().size();
      settle(place, document_answer{document.getFound(), std::string{as_view(document.getJson())}});
      return true;
    }
    const error failure = read_failure(document.getFailure());
    const bool is_final = is_clients_error(failure);
    is_final ? settle(place, failure) : note_failure(own, node, failure);
    return is_final;
  }

  static void note_failure(shard& own, const std::string& node, const error& failure) {
    if (own.tried.empty() || own.tried.back() != node)
      own.tried.push_back(node);
    own.failure = failure;
    own.may_recover = own.may_recover || is_passing(failure);
  }

  void give_up(shard& own, const error& failure) {
    for (const std::uint32_t place : std::exchange(own.unread, {}))
      settle(place, failure);
  }

  void settle(std::uint32_t place, outcome<document_answer> answer) {
    report_.answers[place] = std::move(answer);
    --unsettled_;
  }

  /// Handles one event, and answers if that has settled the last document.
  void step(absl::FunctionRef<void()> handle_event) {
    const auto handled = attempt(handle_event);
    if (handled.ok() && unsettled_ > 0)
      return;
    handled.ok() ? out_.deliver(std::move(report_)) : out_.fail(handled.failure());
    self_->quit();
  }

  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return around_.node.now() - began_; }

  gatherer_actor::pointer self_;
  const get_surroundings& around_;
  get_order order_;
  reply<get_report> out_;
  std::chrono::steady_clock::time_point began_ = around_.node.now();
  /// Those of one index are together.
  std::vector<shard> shards_;
  get_report report_;
  std::size_t unsettled_ = 0;
  std::size_t bytes_ = 0;
};

struct gatherer_state {
  static inline const char* name = "gatherer";
  std::optional<gatherer> gets;
};

gatherer_actor::behavior_type gatherer_behavior(
    gatherer_actor::stateful_pointer<gatherer_state> self, const get_surroundings* around) {
  prepare_actor(self);
  return {on_request<get_order, get_report>(
      self, [self, around](get_order& order, const reply<get_report>& out) {
        self->state.gets.emplace(self, *around, std::move(order), out).start();
      })};
}

}  // namespace

gatherer_actor spawn_gatherer(const get_surroundings& around) {
  return around.node.system.spawn<caf::lazy_init + caf::hidden>(gatherer_behavior, &around);
}

}  // namespace troupe

#include <caf/actor_system.hpp>
#include <caf/stateful_actor.hpp>

#include "actors/runtime/actor.hpp"
#include "actors/search/failures.hpp"
#include "actors/search/spawn.hpp"
#include "engine/phases/untrusted.hpp"

namespace troupe {
namespace {

class fetch_collector {
public:
  fetch_collector(fetch_collector_actor::pointer self, fetch_order order, reply<fetch_report> out)
      : self_(self),
        order_(std::move(order)),
        out_(std::move(out)),
        places_(order_.pins.size()),
        shards_left_(order_.pins.size()) {
    report_.hits.resize(order_.winners.size());
    for (std::uint32_t place = 0; place < order_.winners.size(); ++place)
      places_[order_.winners[place].shard].push_back(place);
  }

  void start() {
    for (std::uint32_t slot = 0; slot < places_.size(); ++slot) {
      if (places_[slot].empty())
        count_down(slot);
      else
        ask_reader(slot);
    }
  }

  void cancel() {
    out_.fail(search_cancelled());
    self_->quit();
  }

private:
  /// Only the copy that ranked the hits knows them, so if it fails, the search must begin again.
  void ask_reader(std::uint32_t slot) {
    const view_pin& pin = order_.pins[slot];
    message_builder<schema::FetchRequest> request{64 + places_[slot].size() * sizeof(slot)};
    pin.write_id(request->initContext());
    auto ranks = request->initRanks(static_cast<unsigned>(places_[slot].size()));
    for (unsigned i = 0; i < ranks.size(); ++i)
      ranks.set(i, order_.winners[places_[slot][i]].rank);
    ask_from(self_, pin.reader(), caf::duration{reader_patience}, std::move(request).finish(),
             [this, slot](outcome<wire<schema::FetchResult>> answer) {
               if (order_.scope->is_foreign(slot))
                 vet(answer, [this, slot](auto hits) { check_hits(hits, places_[slot].size()); });
               const auto taken = attempt([&] { take_hits(slot, answer.value()); });
               if (!taken.ok())
                 report_.failures.push_back({slot, taken.failure()});
               count_down(slot);
             });
  }

  void take_hits(std::uint32_t slot, const wire<schema::FetchResult>& fetched) {
    order_.pins[slot].forget();
    for (unsigned i = 0; i < places_[slot].size(); ++i)
      report_.hits[places_[slot][i]].emplace(fetched, i);
    if (order_.is_profiled)
      report_.timings.push_back(
          {slot, self_->clock().now(), std::chrono::nanoseconds(fetched->getRunNanos())});
  }

  /// Called once for each shard: fetched, failed or not needed.
  void count_down(std::uint32_t slot) {
    order_.pins[slot].release();
    if (--shards_left_ > 0)
      return;
    out_.deliver(std::move(report_));
    self_->quit();
  }

  fetch_collector_actor::pointer self_;
  fetch_order order_;
  reply<fetch_report> out_;
  /// By slot: where on the page the shard's winners go.
  std::vector<absl::InlinedVector<std::uint32_t, 10>> places_;
  std::size_t shards_left_;
  fetch_report report_;
};

struct collector_state {
  static inline const char* name = "fetch collector";
  std::optional<fetch_collector> collector;
};

fetch_collector_actor::behavior_type collector_behavior(
    fetch_collector_actor::stateful_pointer<collector_state> self) {
  prepare_actor(self);
  return {
      on_request<fetch_order, fetch_report>(
          self,
          [self](fetch_order& order, const reply<fetch_report>& out) {
            self->state.collector.emplace(self, std::move(order), out).start();
          }),
      on_message<cancel_search>([self](cancel_search) { self->state.collector.value().cancel(); }),
  };
}

}  // namespace

fetch_collector_actor spawn_fetch_collector(const node_context& node) {
  return node.system.spawn<caf::lazy_init + caf::hidden>(collector_behavior);
}

}  // namespace troupe

#include "actors/search/paging/hold_census.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "actors/runtime/actor.hpp"
#include "actors/search/paging/hold_id.hpp"
#include "actors/search/scope_finder.hpp"

namespace troupe {
namespace {

/// Gathers the nodes' answers, and reports once no request refers to it any more.
class census {
public:
  explicit census(callback<hold_report> next) : next_(std::move(next)) {}
  census(const census&) = delete;
  census& operator=(const census&) = delete;
  ~census() {
    run_logged([this] { next_(std::move(report_)); });
  }

  void add(schema::HoldsResult::Reader answer) {
    const std::scoped_lock lock{mutex_};
    for (const auto hold : answer.getHolds()) {
      report_.shard_count += hold.getShardCount();
      if (hold.getId().size() == 0)
        continue;
      auto& keep_alive = report_.found[std::string{as_view(hold.getId())}];
      keep_alive = std::max(keep_alive, std::chrono::milliseconds(hold.getKeepAliveMillis()));
    }
  }

  void miss(const std::string& id) {
    const std::scoped_lock lock{mutex_};
    report_.unanswered.insert(id);
  }

private:
  callback<hold_report> next_;
  std::mutex mutex_;
  hold_report report_;
};

wire<schema::HoldsRequest> request_for(const hold_order& order, std::string_view token,
                                       std::string_view id) {
  message_builder<schema::HoldsRequest> request;
  request->setKind(order.kind);
  request->setAction(order.action);
  request->setToken(as_data(token));
  if (order.action == schema::HoldsRequest::Action::LABEL)
    request->setId(as_data(id));
  return std::move(request).finish();
}

void ask_nodes(const std::vector<search_scope::node>& nodes,
               const wire<schema::HoldsRequest>& request, const std::string& id,
               const std::shared_ptr<census>& answers) {
  for (const search_scope::node& node : nodes)
    if (node.reader)
      ask(node.reader, request, [answers, id](outcome<wire<schema::HoldsResult>> answer) {
        if (!attempt([&] { answers->add(*answer.value()); }).ok())
          answers->miss(id);
      });
}

}  // namespace

void carry_out(const hold_order& order, const scope_finder& finder, callback<hold_report> next) {
  std::vector<hold_id> holds;
  holds.reserve(order.ids.size());
  for (const std::string& id : order.ids)
    holds.push_back(read_hold_id(id, order.kind));
  const auto answers = std::make_shared<census>(std::move(next));
  if (holds.empty())
    return ask_nodes(finder.data_nodes(), request_for(order, "", ""), "", answers);
  for (std::size_t place = 0; place < holds.size(); ++place) {
    const std::string& id = order.ids[place];
    finder.find_holders(holds[place], std::nullopt,
                        [request = request_for(order, as_view(holds[place]->getToken()), id), id,
                         answers](outcome<search_scope> scope) {
                          scope.ok() ? ask_nodes(scope.value().nodes, request, id, answers)
                                     : answers->miss(id);
                        });
  }
}

}  // namespace troupe

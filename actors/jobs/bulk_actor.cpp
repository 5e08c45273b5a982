#include <caf/actor_system.hpp>
#include <functional>
#include <tuple>
#include <utility>

#include "actors/cluster/dated_names.hpp"
#include "actors/jobs/bulk_routing.hpp"
#include "actors/protocol/bulk.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {
namespace {

/// A document that does not fit its mapping would fail alike in any shard.
error as_reported(error failure, const shard_batch& batch) {
  const bool is_about_shard =
      failure.status() != errors::illegal_argument.status && failure.details().empty();
  return is_about_shard ? in_shard(std::move(failure), *batch.index, batch.number) : failure;
}

class bulk_writer : public std::enable_shared_from_this<bulk_writer> {
public:
  bulk_writer(bulk_actor::pointer self, const node_context& context, const cluster_service& cluster,
              const shard_directory& shards, std::shared_ptr<bulk> work, reply<done> out)
      : self_(self),
        context_(context),
        cluster_(cluster),
        shards_(shards),
        work_(std::move(work)),
        out_(std::move(out)),
        refusals_(work_->names.size()) {}

  void start() {
    // A malformed name stays, and its writes learn what is wrong when its index is refused.
    for (std::string& name : work_->names)
      std::ignore = attempt([&] { resolve_dated_names(name, context_); });
    to_create_ = names_to_create(*work_, *cluster_.state());
    create_next_index();
  }

  void fail(const error& failure) {
    out_.fail(failure);
    self_->quit();
  }

private:
  /// Wraps a continuation so that it keeps the writer alive, and ends it if it throws.
  template <class Step>
  auto then(Step step) {
    return [alive = shared_from_this(), step](auto&& result) {
      if (const auto taken = attempt([&] { step(result); }); !taken.ok())
        alive->fail(taken.failure());
    };
  }

  /// One at a time, because a bulk may name more indices than can wait for the metadata.
  void create_next_index() {
    if (created_ == to_create_.size())
      return await_copies();
    const std::uint32_t name = to_create_[created_++];
    cluster_.auto_create_index(work_->names[name],
                               in_context(self_, then([this, name](const outcome<done>& result) {
                                            if (!result.ok())
                                              refusals_[name] =
                                                  std::make_shared<error>(result.failure());
                                            create_next_index();
                                          })));
  }

  void await_copies() {
    if (has_enough_copies(*work_, *cluster_.state()))
      return route();
    cluster_.await(
        [work = work_](const cluster_state& state) { return has_enough_copies(*work, state); },
        work_->timeout, in_context(self_, then([this](const outcome<bool>&) { route(); })));
  }

  void route() {
    work_->state = cluster_.state();
    if (work_->body_bytes <= bulk::max_inline_bytes)
      return send(route_writes(*work_, refusals_, context_));
    run_job(
        self_, context_.jobs, job_kind::write,
        [this, alive = shared_from_this()] { return route_writes(*work_, refusals_, context_); },
        then([this](outcome<std::vector<shard_batch>>& routed) {
          send(std::move(routed.value()));
        }));
  }

  void send(std::vector<shard_batch> batches) {
    batches_ = std::move(batches);
    unanswered_ = batches_.size() + 1;
    for (shard_batch& batch : batches_) {
      auto shard = attempt([&] { return shards_.at(batch.index->uuid, batch.number); });
      if (shard.ok())
        ask_from(self_, shard.value()->owner(), caf::infinite, std::move(batch.request),
                 then([this, &batch](outcome<wire<schema::WriteResponse>>& answer) {
                   answer.ok() ? take_results(batch, answer.value())
                               : take_failure(batch, answer.failure());
                 }));
      else
        take_failure(batch, shard.failure());
    }
    count_answer();
  }

  void take_results(const shard_batch& batch, const wire<schema::WriteResponse>& answer) {
    work_->responses.push_back(answer);
    const auto results = answer->getResults();
    for (unsigned i = 0; i < results.size(); ++i) {
      document_write& write = work_->writes[batch.writes[i]];
      write.result = results[i];
      write.forced_refresh = answer->getForcedRefresh();
      if (write.result.getOutcome() == schema::WriteOutcome::FAILED)
        write.failure =
            std::make_shared<error>(as_reported(read_failure(write.result.getFailure()), batch));
    }
    count_answer();
  }

  void take_failure(const shard_batch& batch, const error& failure) {
    const auto shared = std::make_shared<error>(as_reported(failure, batch));
    for (const std::uint32_t place : batch.writes)
      work_->writes[place].failure = shared;
    count_answer();
  }

  void count_answer() {
    if (--unanswered_ > 0)
      return;
    out_.deliver({});
    self_->quit();
  }

  bulk_actor::pointer self_;
  const node_context& context_;
  const cluster_service& cluster_;
  const shard_directory& shards_;
  std::shared_ptr<bulk> work_;
  reply<done> out_;
  std::vector<std::uint32_t> to_create_;
  std::size_t created_ = 0;
  /// For each name, why its index could not be created.
  std::vector<std::shared_ptr<const error>> refusals_;
  std::vector<shard_batch> batches_;
  std::size_t unanswered_ = 0;
};

bulk_actor::behavior_type write_in_bulk(bulk_actor::pointer self, const node_context* context,
                                        const cluster_service* cluster,
                                        const shard_directory* shards) {
  prepare_actor(self);
  return {on_request<bulk_order, done>(self, [=](bulk_order& order, const reply<done>& out) {
    std::make_shared<bulk_writer>(self, *context, *cluster, *shards, std::move(order.work), out)
        ->start();
  })};
}

}  // namespace

void run_bulk(const node_context& context, const cluster_service& cluster,
              const shard_directory& shards, std::shared_ptr<bulk> work, callback<done> next) {
  ask(context.system.spawn<caf::lazy_init>(write_in_bulk, &context, &cluster, &shards),
      bulk_order{std::move(work)}, std::move(next));
}

}  // namespace troupe

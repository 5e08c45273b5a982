#include <caf/actor_system.hpp>
#include <functional>
#include <tuple>
#include <utility>

#include "actors/cluster/dated_names.hpp"
#include "actors/jobs/bulk_routing.hpp"
#include "actors/jobs/write_forwarder.hpp"
#include "actors/protocol/bulk.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"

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
              const links& peers, std::shared_ptr<bulk> work, reply<done> out)
      : self_(self),
        context_(context),
        cluster_(cluster),
        peers_(peers),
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
      return route();
    const std::uint32_t name = to_create_[created_++];
    cluster_.auto_create_index(work_->names[name],
                               in_context(self_, then([this, name](const outcome<done>& result) {
                                            if (!result.ok())
                                              refusals_[name] =
                                                  std::make_shared<error>(result.failure());
                                            create_next_index();
                                          })));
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
    for (shard_batch& batch : batches_)
      await_copies(batch);
    count_answer();
  }

  void await_copies(shard_batch& batch) {
    if (!lack_of_copies(*work_, batch, *work_->state))
      return forward(batch);
    cluster_.await(
        [work = work_, waiting = shard_batch{batch.index, batch.number}](
            const cluster_state& state) { return !lack_of_copies(*work, waiting, state); },
        work_->timeout, in_context(self_, then([this, &batch](const outcome<bool>&) {
                                     const auto lack =
                                         lack_of_copies(*work_, batch, *cluster_.state());
                                     lack ? take_failure(batch, *lack) : forward(batch);
                                   })));
  }

  void forward(shard_batch& batch) {
    forward_write({self_, context_, cluster_, peers_}, std::move(batch.request), work_->timeout,
                  then([this, &batch](outcome<write_answer>& answer) {
                    answer.ok()
                        ? take_results(batch, answer.value().response, answer.value().copies)
                        : take_failure(batch, answer.failure());
                  }));
  }

  void take_results(const shard_batch& batch, const wire<schema::WriteResponse>& answer,
                    std::uint32_t copies) {
    work_->responses.push_back(answer);
    const auto results = answer->getResults();
    for (unsigned i = 0; i < results.size(); ++i) {
      document_write& write = work_->writes[batch.writes[i]];
      write.result = results[i];
      write.copies = copies;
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
  const links& peers_;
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
                                        const cluster_service* cluster, const links* peers) {
  prepare_actor(self);
  return {on_request<bulk_order, done>(self, [=](bulk_order& order, const reply<done>& out) {
    std::make_shared<bulk_writer>(self, *context, *cluster, *peers, std::move(order.work), out)
        ->start();
  })};
}

}  // namespace

void run_bulk(const node_context& context, const cluster_service& cluster, const links& peers,
              std::shared_ptr<bulk> work, callback<done> next) {
  ask(context.system.spawn<caf::lazy_init>(write_in_bulk, &context, &cluster, &peers),
      bulk_order{std::move(work)}, std::move(next));
}

}  // namespace troupe

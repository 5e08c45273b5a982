#include <optional>
#include <utility>

#include "engine/index/store/shard_parts.hpp"
#include "engine/index/store/write_batch.hpp"

namespace troupe {
namespace {

/// The results of an ordered batch, until they may be told.
struct pending_reply {
  void send() { done(std::move(response).finish()); }

  /// Even a write that changed nothing may have been judged by one that is now lost.
  void fail_successes(const error& failure) {
    for (auto result : response->getResults()) {
      if (result.getOutcome() != schema::WriteOutcome::FAILED) {
        result.setOutcome(schema::WriteOutcome::FAILED);
        write_failure(result.initFailure(), failure);
      }
    }
  }

  message_builder<schema::WriteResponse> response;
  shard_store::write_callback done;
  schema::RefreshPolicy refresh;
  std::int64_t seq_no;
};

void reply_when_visible(shard_parts& shard, pending_reply reply) {
  if (reply.refresh == schema::RefreshPolicy::NONE)
    return reply.send();
  const std::int64_t seq_no = reply.seq_no;
  const bool forced = reply.refresh == schema::RefreshPolicy::IMMEDIATE ||
                      shard.visible.waiting() >= shard.config()->max_refresh_listeners;
  reply.response->setForcedRefresh(forced);
  // The writes have succeeded whether or not the refresh does.
  completion send = [reply = std::move(reply)](const error*) mutable { reply.send(); };
  if (forced) {
    shard.refresh(std::move(send));
  } else {
    shard.visible.await(seq_no, std::move(send));
    shard.environment.on_change();
  }
}

class write_task : public std::enable_shared_from_this<write_task> {
public:
  write_task(std::shared_ptr<shard_parts> shard, message<schema::WriteRequest> request,
             shard_store::write_callback done)
      : shard_(std::move(shard)), request_(std::move(request)), done_(std::move(done)) {}

  void submit() {
    shard_->run(job_kind::write, [self = shared_from_this()] { self->step(); });
  }

private:
  void step() {
    if (!admit())
      return;
    if (!batch_)
      batch_ = std::make_unique<write_batch>(std::move(request_));
    try {
      if (std::optional<std::string> update = order())
        return update_mapping(std::move(*update));
      if (!batch_->is_done())
        return submit();  // The rest must be admitted again.
    } catch (const std::exception& exception) {
      const error failure = error::from(exception);
      while (!batch_->is_done())
        batch_->fail_next(failure);
    }
    reply_when_durable();
  }

  bool admit() {
    return shard_->environment.budget->admit([this] {
      return job{[self = shared_from_this(), start = shard_->now_nanos()] {
        self->shard_->count_time(shard_stat::throttled_nanos, start);
        self->submit();
      }};
    });
  }

  /// Orders operations until none is left, a buffer is full, or one needs the mapping update that
  /// it returns.
  std::optional<std::string> order() {
    shard_->check_running();
    const std::int64_t start = shard_->now_nanos();
    batch_->parse(shard_->config(), shard_->environment.jobs);
    std::optional<std::string> update;
    while (!batch_->is_done() && !update) {
      const std::optional<std::string> blocked = shard_->writer.order(*batch_);
      if (!blocked)
        break;
      update = plan_or_fail(*blocked);
    }
    shard_->count_time(shard_stat::index_nanos, start);
    shard_->environment.on_change();
    shard_->trim_log();
    return update;
  }

  std::optional<std::string> plan_or_fail(std::string_view blocked_source) {
    try {
      return batch_->plan_mapping_update(blocked_source, *shard_->contents.state());
    } catch (const error& failure) {
      ++shard_->counters[shard_stat::index_failures];
      batch_->fail_next(failure);
      return std::nullopt;
    }
  }

  /// An update that lost to another is planned again. One that changed nothing never will.
  void update_mapping(std::string update) {
    shard_->environment.update_mapping(
        std::move(update), [self = shared_from_this()](const error* failure) {
          if (self->shard_->config()->fields->json() == self->batch_->config->fields->json())
            self->batch_->mapping_refusal =
                failure != nullptr ? *failure
                                   : error{errors::internal, "the mapping was not updated"};
          self->submit();
        });
  }

  void reply_when_durable() {
    shard_parts& shard = *shard_;
    const std::int64_t seq_no = batch_->last_seq_no;
    batch_->response->setLastSeqNo(seq_no);
    pending_reply reply{std::move(batch_->response), std::move(done_),
                        batch_->request->getRefresh(), seq_no};
    if (!shard.config()->sync_each_request && seq_no <= shard.writer.max_seq_no())
      return reply_when_visible(shard, std::move(reply));
    shard.durable.await(seq_no, [&shard, reply = std::move(reply)](const error* failure) mutable {
      if (failure == nullptr)
        return reply_when_visible(shard, std::move(reply));
      reply.fail_successes(*failure);
      reply.send();
    });
    if (shard.durable.reached() < seq_no)
      shard.writer.request_sync();
  }

  std::shared_ptr<shard_parts> shard_;
  message<schema::WriteRequest> request_;
  shard_store::write_callback done_;
  /// Made in the first job, because the caller's thread should not pay for a large one.
  std::unique_ptr<write_batch> batch_;
};

}  // namespace

void run_write(std::shared_ptr<shard_parts> shard, message<schema::WriteRequest> request,
               shard_store::write_callback done) {
  std::make_shared<write_task>(std::move(shard), std::move(request), std::move(done))->submit();
}

}  // namespace troupe

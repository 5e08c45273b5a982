#include "actors/shard/shard_actor.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <functional>
#include <optional>
#include <utility>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"
#include "actors/shard/shard_directory.hpp"
#include "actors/shard/shard_timers.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using write_request = wire<schema::WriteRequest>;
using write_response = wire<schema::WriteResponse>;
using command = wire<schema::ShardCommand>;

constexpr std::chrono::seconds first_retry_delay = 1s;
constexpr std::chrono::seconds longest_retry_delay = 1min;

template <class Next>
completion with_outcome(Next next) {
  return [next = std::move(next)](const error* failure) {
    next(failure != nullptr ? outcome<done>{*failure} : outcome<done>{done{}});
  };
}

class shard_owner : public std::enable_shared_from_this<shard_owner> {
public:
  shard_owner(shard_actor::pointer self, shard_surroundings node, shard_address address,
              std::shared_ptr<const shard_config> config)
      : self_(self),
        node_(std::move(node)),
        address_(std::move(address)),
        config_(std::move(config)) {}

  void write(const write_request& request, const reply<write_response>& out) {
    open_store().write(request, [out](write_response results) { out.deliver(std::move(results)); });
  }

  void obey(const command& order, const reply<done>& out) {
    shard_store& store = open_store();
    if (order->isRefresh())
      return store.refresh(with_outcome(out));
    if (order->isFlush())
      return store.flush(with_outcome(out));
    const auto merge = order->getForceMerge();
    store.force_merge({merge.getMaxSegments(), merge.getOnlyExpungeDeletes()},
                      [store, flush = merge.getFlush(), out](const error* failure) mutable {
                        if (failure == nullptr && flush)
                          store.flush(with_outcome(out));
                        else
                          with_outcome(out)(failure);
                      });
  }

  void open(const open_shard& /*request*/, const reply<done>& out) { open_then(out); }

  void configure(const configure_shard& request, const reply<done>& out) {
    const std::shared_ptr<const shard_config> before = std::exchange(config_, request.config);
    if (shard_)
      shard_->store().configure(config_);
    if (timers_)
      timers_->reconfigure(*before);
    out.deliver({});
  }

  void close(const close_shard& request, const reply<done>& out) {
    is_closing_ = true;
    timers_.reset();
    const auto finish = [self = self_, out](outcome<done> closed) {
      out(std::move(closed));
      self->quit();
    };
    if (shard_)
      shard_->store().close(request.flush_first, with_outcome(in_context(self_, finish)));
    else
      finish(done{});
  }

private:
  shard_store& open_store() {
    if (!timers_)
      throw error{errors::shard_unavailable, "shard {} is not open", name()};
    return shard_->store();
  }

  [[nodiscard]] std::string name() const {
    return fmt::format("[{}][{}]", address_.index_name, address_.number);
  }

  void open_then(std::function<void(outcome<done>)> next) {
    const auto change_noticed = std::make_shared<std::atomic<bool>>(false);
    shard_ = std::make_shared<local_shard>(
        shard_store{environment(change_noticed), address_.directory, config_}, shard_actor{self_});
    shard_->store().open(with_outcome(
        in_context(self_, [this, change_noticed, next = std::move(next)](outcome<done> opened) {
          if (!opened.ok())
            fail(opened.failure());
          else if (!is_closing_ && !has_failed_)
            serve(change_noticed);
          next(std::move(opened));
        })));
  }

  void serve(const std::shared_ptr<std::atomic<bool>>& change_noticed) {
    timers_ = std::make_shared<shard_timers>(node_.context, std::bind_front(run_after, self_),
                                             shard_, change_noticed);
    if (*change_noticed)
      timers_->arm();
    node_.shards.add(address_.index_uuid, address_.number, shard_);
    retry_delay_ = first_retry_delay;
  }

  shard_environment environment(const std::shared_ptr<std::atomic<bool>>& change_noticed) {
    const node_context& context = node_.context;
    return {.storage = context.storage,
            .jobs = context.jobs,
            .budget = node_.budget,
            // The wall clock alone is too coarse to time a get.
            .now = [&context, epoch = context.now() -
                                      std::chrono::milliseconds{
                                          context.wall_millis()}] { return context.now() - epoch; },
            .update_mapping =
                [&cluster = node_.cluster, uuid = address_.index_uuid](const std::string& update,
                                                                       completion next) {
                  cluster.add_dynamic_mapping(
                      uuid, update, [next = std::move(next)](const outcome<done>& added) mutable {
                        next(added.ok() ? nullptr : &added.failure());
                      });
                },
            .on_change =
                [change_noticed, arm = in_context(self_, [this] { arm_timers(); })] {
                  if (!change_noticed->exchange(true))
                    arm();
                },
            .on_failure = in_context(self_, [this](const error& cause) { fail(cause); }),
            .on_merge_failure =
                [shard = name()](const error& cause) {
                  log_error(fmt::format("a merge of shard {} failed: {}", shard, cause.reason()));
                }};
  }

  void arm_timers() {
    if (timers_)
      timers_->arm();
  }

  /// Recovery is tried again and again, unless the files themselves are at fault.
  void fail(const error& cause) {
    if (is_closing_ || std::exchange(has_failed_, true))
      return;
    const bool may_heal = timers_ || cause.is(errors::io);
    if (timers_)
      log_error(fmt::format("shard {} failed, and will recover: {}", name(), cause.reason()));
    timers_.reset();
    node_.shards.fail(address_.index_uuid, address_.number, cause);
    shard_->store().close(false,
                          with_outcome(in_context(self_, [this, may_heal](const outcome<done>&) {
                            shard_.reset();
                            if (may_heal)
                              run_after(self_, retry_delay_, [this] { reopen(); });
                          })));
  }

  void reopen() {
    if (is_closing_)
      return;
    has_failed_ = false;
    retry_delay_ = std::min(retry_delay_ * 2, longest_retry_delay);
    open_then([this](const outcome<done>& opened) {
      if (opened.ok())
        log_info(fmt::format("shard {} has recovered", name()));
      else
        log_error(fmt::format("shard {} cannot recover: {}", name(), opened.failure().reason()));
    });
  }

  shard_actor::pointer self_;
  shard_surroundings node_;
  shard_address address_;
  std::shared_ptr<const shard_config> config_;
  /// Null between a failure and the next try.
  std::shared_ptr<local_shard> shard_;
  /// Null unless the shard is in service.
  std::shared_ptr<shard_timers> timers_;
  std::chrono::seconds retry_delay_ = first_retry_delay;
  bool has_failed_ = false;
  bool is_closing_ = false;
};

shard_actor::behavior_type own_shard(shard_actor::pointer self, shard_surroundings node,
                                     shard_address address,
                                     std::shared_ptr<const shard_config> config) {
  prepare_actor(self);
  const auto owner =
      std::make_shared<shard_owner>(self, std::move(node), std::move(address), std::move(config));
  return {
      on_request<write_request, write_response>(self, std::bind_front(&shard_owner::write, owner)),
      on_request<command, done>(self, std::bind_front(&shard_owner::obey, owner)),
      on_request<open_shard, done>(self, std::bind_front(&shard_owner::open, owner)),
      on_request<configure_shard, done>(self, std::bind_front(&shard_owner::configure, owner)),
      on_request<close_shard, done>(self, std::bind_front(&shard_owner::close, owner))};
}

}  // namespace

shard_actor spawn_shard(const shard_surroundings& node, shard_address address,
                        std::shared_ptr<const shard_config> config) {
  return node.context.system.spawn<caf::lazy_init>(own_shard, node, std::move(address),
                                                   std::move(config));
}

}  // namespace troupe

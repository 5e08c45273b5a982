#include "actors/jobs/broadcast.hpp"

#include <atomic>
#include <memory>
#include <utility>

#include "actors/runtime/actor.hpp"
#include "actors/shard/shard_directory.hpp"

namespace troupe {
namespace {

struct gathering {
  void count_answer() {
    if (--unanswered == 0)
      next(std::move(calls));
  }

  std::vector<shard_call> calls;
  callback<std::vector<shard_call>> next;
  std::atomic<std::size_t> unanswered;
};

}  // namespace

void broadcast(const shard_directory& shards, std::vector<shard_call> calls,
               const message<schema::ShardCommand>& command,
               callback<std::vector<shard_call>> next) {
  const auto all = std::make_shared<gathering>();
  all->unanswered = calls.size() + 1;
  all->calls = std::move(calls);
  all->next = std::move(next);
  for (shard_call& call : all->calls) {
    const auto take = [all, &call](outcome<done> result) {
      call.result = std::move(result);
      all->count_answer();
    };
    if (auto shard = attempt([&] { return shards.at(call.index->uuid, call.number); }); shard.ok())
      ask(shard.value()->owner(), command, take);
    else
      take(shard.failure());
  }
  all->count_answer();
}

}  // namespace troupe

#include "actors/cluster/etcd/etcd_store.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "actors/cluster/etcd/etcd_client.hpp"
#include "actors/cluster/metadata_keys.hpp"

namespace troupe {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::awaitable;
using steady_clock = std::chrono::steady_clock;
using commit_answer = std::optional<std::uint64_t>;

constexpr auto lease_lifetime = 5s;
constexpr auto renewal_interval = 1s;
/// A watch is silent both when nothing changes and when its endpoint is frozen or cut off. So the
/// endpoint is probed with a read that needs etcd's leader.
constexpr auto probe_interval = 500ms;
constexpr auto probe_patience = 1s;
constexpr auto page_patience = 10s;
constexpr auto commit_patience = 4s;
/// An outage is not reported before it has outlasted an election, unless every endpoint refuses.
constexpr auto election_grace = 3s;
constexpr auto retry_delay = 100ms;
constexpr auto poll_interval = 10ms;
constexpr std::size_t max_commits = 256;

/// All but the public methods run on its thread.
class etcd_store final : public metadata_store {
public:
  explicit etcd_store(const etcd_options& options)
      : messages_(options.cluster_name), client_(options), history_(options.history) {
    thread_ = std::thread{[this] {
      pthread_setname_np(pthread_self(), "etcd");
      const auto keep_running = asio::make_work_guard(loop_);
      loop_.run();
    }};
  }

  ~etcd_store() override {
    loop_.stop();
    thread_.join();
  }

  void watch(std::function<void(outcome<store_update>)> on_update) override {
    asio::post(loop_, [this, on_update = std::move(on_update)] {
      on_update_ = on_update;
      spawn(follow());
      spawn(keep_lease());
      spawn(keep_history_short());
    });
  }

  void commit(store_commit changes, callback<commit_answer> next) override {
    asio::post(loop_, [this, changes = std::move(changes), next = std::move(next)]() mutable {
      if (is_closed_)
        return next(error{errors::metadata_unavailable, "the node is stopping"});
      if (commits_.size() >= max_commits)
        return next(error{errors::rejected, "{} commits to etcd are under way", max_commits});
      const std::uint64_t id = ++last_commit_;
      commits_.emplace(id, std::move(next));
      spawn(make_commit(id, std::move(changes)));
      spawn(time_out(id));
    });
  }

  void close(callback<done> next) override {
    asio::post(loop_,
               [this, next = std::move(next)]() mutable { spawn(shut_down(std::move(next))); });
  }

private:
  void spawn(awaitable<void> task) { asio::co_spawn(loop_, std::move(task), asio::detached); }

  awaitable<void> pause(steady_clock::duration time) {
    asio::steady_timer timer{loop_, time};
    co_await timer.async_wait(asio::use_awaitable);
  }

  /// For a request whose failure changes nothing.
  awaitable<void> try_to(etcd_request request) {
    try {
      co_await client_.call(std::move(request), probe_patience);
    } catch (const std::exception& /*failure*/) {
      co_return;
    }
  }

  [[nodiscard]] error unavailable(std::string_view why) const {
    return {errors::metadata_unavailable, "cannot reach etcd at [{}]: {}", client_.url(), why};
  }

  // Watching.

  awaitable<void> follow() {
    auto last_worked = steady_clock::now();
    std::size_t failures = 0;
    std::size_t refusals = 0;
    while (!is_closed_) {
      std::optional<error> failure;
      try {
        co_await watch_endpoint();
      } catch (const std::exception& thrown) {
        failure = error::from(thrown);
      }
      if (std::exchange(stream_, nullptr)) {
        last_worked = steady_clock::now();
        failures = refusals = 0;
      }
      if (!failure || is_closed_)
        continue;
      if (failure->is(errors::gone_from_etcd))
        head_ = {};
      refusals = failure->is(errors::etcd_refused) ? refusals + 1 : 0;
      if (refusals >= client_.endpoints() || steady_clock::now() - last_worked >= election_grace) {
        outage_ = unavailable(failure->reason());
        on_update_(*outage_);
      }
      client_.move_on();
      if (++failures >= client_.endpoints())
        co_await pause(retry_delay);
    }
  }

  /// Ends only by a failure, or once the store is closed.
  awaitable<void> watch_endpoint() {
    // A watch may go on from where it was only in the etcd that it was in.
    const bool was_watching = head_.revision != 0;
    const store_entry there = co_await read_head(was_watching ? cursor_ : 0);
    store_update first;
    first.is_whole =
        !was_watching || there.revision != head_.revision || there.value != head_.value;
    std::uint64_t revision = cursor_;
    if (first.is_whole)
      revision = co_await read_all(first.entries);
    const auto stream = co_await client_.open_stream(messages_.watch(revision + 1), probe_patience);
    const std::string confirmation = co_await etcd_client::next_line(stream);
    std::ignore = messages_.read_events(confirmation);

    stream_ = stream;
    outage_.reset();
    tell(std::move(first), revision);
    spawn(probe(stream));
    while (!is_closed_) {
      const std::string line = co_await etcd_client::next_line(stream);
      if (etcd_events events = messages_.read_events(line); !events.entries.empty())
        tell({std::move(events.entries), false}, events.revision);
    }
  }

  awaitable<store_entry> read_head(std::uint64_t revision) {
    const std::string answer =
        co_await client_.call(messages_.get(keys::revision, revision), probe_patience);
    const etcd_page page = messages_.read_page(answer);
    co_return page.entries.empty() ? store_entry{} : page.entries.front();
  }

  /// Gives the revision at which it read them.
  awaitable<std::uint64_t> read_all(std::vector<store_entry>& entries) {
    std::uint64_t revision = 0;
    for (bool has_more = true; has_more;) {
      const std::string after = entries.empty() ? "" : entries.back().key;
      const std::string answer =
          co_await client_.call(messages_.page(after, revision), page_patience);
      etcd_page page = messages_.read_page(answer);
      revision = revision == 0 ? page.revision : revision;
      has_more = page.has_more;
      std::ranges::move(page.entries, std::back_inserter(entries));
    }
    co_return revision;
  }

  void tell(store_update update, std::uint64_t revision) {
    cursor_ = revision;
    if (update.is_whole)
      head_ = {};
    for (const store_entry& entry : update.entries) {
      if (entry.key == keys::revision)
        head_ = entry;
    }
    if (!is_closed_)
      on_update_(std::move(update));
  }

  /// Breaks the watch if its endpoint stops working, or if the watch alone does.
  awaitable<void> probe(etcd_client::connection_ptr stream) {
    try {
      std::uint64_t promised = 0;
      while (stream_ == stream && !is_closed_) {
        const std::uint64_t cursor_before = cursor_;
        co_await pause(probe_interval);
        const std::uint64_t head_before = head_.revision;
        const store_entry there = co_await read_head(0);
        const bool is_stalled = cursor_ == cursor_before && cursor_ < promised;
        if (is_stalled || there.revision < head_before)
          break;
        promised = there.revision;
      }
    } catch (const std::exception& /*failure*/) {
      // The watch fails in turn, and says so.
    }
    etcd_client::close(*stream);
  }

  // Committing.

  void finish(std::uint64_t id, outcome<commit_answer> result) {
    if (auto waiting = commits_.extract(id))
      waiting.mapped()(std::move(result));
  }

  awaitable<void> time_out(std::uint64_t id) {
    co_await pause(commit_patience);
    finish(id, unavailable("it did not answer in time"));
  }

  awaitable<void> make_commit(std::uint64_t id, store_commit changes) {
    while (commits_.contains(id)) {
      if (outage_)
        co_return finish(id, *outage_);
      try {
        // The watch finds the endpoint that works.
        if (stream_) {
          const commit_answer made = co_await send_commit(changes);
          co_return finish(id, made);
        }
      } catch (const std::exception& thrown) {
        // Only a commit that cannot have been made is sent again.
        const error failure = error::from(thrown);
        if (failure.is(errors::gone_from_etcd))
          lease_ = 0;
        else if (failure.is(errors::illegal_argument))
          finish(id, failure);
        else if (!failure.is(errors::etcd_refused))
          finish(id, error{errors::metadata_unavailable, "a commit to etcd failed: {}",
                           failure.reason()});
      }
      co_await pause(poll_interval);
    }
  }

  awaitable<commit_answer> send_commit(const store_commit& changes) {
    if (lease_ == 0 && std::ranges::any_of(changes.writes, &store_commit::write::is_leased)) {
      const std::string granted =
          co_await client_.call(etcd_messages::grant(lease_lifetime.count()), commit_patience);
      if (lease_ == 0)
        lease_ = etcd_messages::read_grant(granted);
    }
    const std::string answer =
        co_await client_.call(messages_.transaction(changes, lease_), commit_patience);
    co_return etcd_messages::read_transaction(answer);
  }

  // Upkeep.

  /// That a lease has lapsed shows in the watch, and in the next commit that names it.
  awaitable<void> keep_lease() {
    while (!is_closed_) {
      if (lease_ != 0 && stream_)
        co_await try_to(etcd_messages::renew(lease_));
      co_await pause(stream_ ? renewal_interval : retry_delay);
    }
  }

  /// Every node does this. etcd refuses what another has done already.
  awaitable<void> keep_history_short() {
    std::uint64_t compacted = 0;
    while (!is_closed_) {
      const std::uint64_t marked = cursor_;
      co_await pause(history_);
      if (stream_ && !is_closed_ && std::exchange(compacted, marked) != marked)
        co_await try_to(etcd_messages::compact(marked));
    }
  }

  awaitable<void> shut_down(callback<done> next) {
    is_closed_ = true;
    const bool is_reachable = stream_ != nullptr;
    if (is_reachable)
      etcd_client::close(*stream_);
    while (!commits_.empty())
      finish(commits_.begin()->first, error{errors::metadata_unavailable, "the node is stopping"});
    if (is_reachable && lease_ != 0)
      co_await try_to(etcd_messages::revoke(lease_));
    on_update_ = nullptr;
    next(done{});
  }

  asio::io_context loop_{1};
  etcd_messages messages_;
  etcd_client client_;
  std::chrono::milliseconds history_;
  bool is_closed_ = false;

  std::function<void(outcome<store_update>)> on_update_;
  /// Null unless the watch is up.
  etcd_client::connection_ptr stream_;
  /// Set once the listener has been told that etcd is away.
  std::optional<error> outage_;
  /// The listener has been told all up to this revision, at which `keys::revision` was `head_`.
  std::uint64_t cursor_ = 0;
  store_entry head_;

  std::map<std::uint64_t, callback<commit_answer>> commits_;
  std::uint64_t last_commit_ = 0;
  std::int64_t lease_ = 0;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<metadata_store> make_etcd_store(const etcd_options& options) {
  return std::make_unique<etcd_store>(options);
}

}  // namespace troupe

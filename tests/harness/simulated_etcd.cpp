#include "tests/harness/simulated_etcd.hpp"

#include <algorithm>
#include <deque>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr virtual_time commit_patience = 2s;
constexpr virtual_time renewal_interval = 1s;

using commit_answer = std::optional<std::uint64_t>;

error unavailable() {
  return {errors::metadata_unavailable, "etcd cannot be reached"};
}

template <class Entries>
std::uint64_t bytes_of(const Entries& entries) {
  std::uint64_t bytes = 0;
  for (const auto& entry : entries)
    bytes += entry.key.size() + entry.value.size();
  return bytes;
}

}  // namespace

class simulated_etcd::client final : public metadata_store {
public:
  client(simulated_etcd& server, std::shared_ptr<process> owner)
      : server_(server), owner_(std::move(owner)), lease_(++server.clients_made_) {
    server_.clients_.push_back(this);
    keep_lease();
  }
  ~client() override { std::erase(server_.clients_, this); }

  void watch(std::function<void(outcome<store_update>)> on_update) override {
    on_update_ = std::move(on_update);
    if (is_reachable())
      review();
    else
      tell(unavailable());
  }

  void commit(store_commit changes, callback<commit_answer> next) override {
    server_.check_limits(changes);
    const std::uint64_t number = ++commits_made_;
    waiting_.emplace(number, std::move(next));
    dice& luck = server_.time_.luck();
    const bool is_refused = !is_reachable() && luck.one_in(2);
    owner_->after(lane::store, is_refused ? latency() : commit_patience,
                  [this, number] { finish(number, unavailable()); });
    const bool is_lost = luck.one_in(server_.loses_one_in_);
    if (!is_reachable() || !owner_->is_alive() || (is_lost && luck.one_in(3)))
      return;
    const virtual_time wait =
        is_lost && luck.one_in(2) ? luck.between(0s, 2 * commit_patience) : latency();
    // `this` lasts only while its owner is alive.
    server_.time_.after(wait, [this, &server = server_, owner = owner_, lease = lease_, number,
                               is_lost, changes = std::move(changes)] {
      if (server.is_stopped_)
        return;
      const commit_answer made = server.apply(changes, lease);
      if (!is_lost && owner->is_alive() && is_reachable())
        owner->after(lane::store, latency(), [this, number, made] { finish(number, made); });
    });
  }

  void close(callback<done> next) override {
    is_closed_ = true;
    closers_.push_back(std::move(next));
    if (!owner_->is_alive())
      return finish_closing();
    owner_->after(lane::store, latency(), [this] {
      if (is_reachable())
        server_.revoke(lease_);
      finish_closing();
    });
  }

  void hear(const std::vector<store_entry>& entries) {
    if (is_connected_)
      tell(store_update{entries});
    else if (missed_)
      missed_->insert(missed_->end(), entries.begin(), entries.end());
  }

  /// Loses or regains the watch, if it is time to.
  void review() {
    if (!on_update_ || is_connected_ == is_reachable())
      return;
    is_connected_ = is_reachable();
    dice& luck = server_.time_.luck();
    if (!is_connected_) {
      missed_.emplace();
      tell(unavailable(), luck.between(0s, 1s));
      return;
    }
    const virtual_time wait = has_connected_ ? luck.between(0ms, 300ms) : 0ms;
    const bool is_compacted = !missed_ || luck.one_in(2);
    tell(store_update{is_compacted ? server_.contents() : std::move(*missed_), is_compacted}, wait);
    has_connected_ = true;
  }

  void lose_history() {
    missed_.reset();
    is_connected_ = false;
  }

private:
  struct news {
    virtual_time due;
    outcome<store_update> update;
  };

  [[nodiscard]] bool is_reachable() const {
    return !server_.is_stopped_ && !server_.cut_off_.contains(owner_->name());
  }

  [[nodiscard]] virtual_time latency() const {
    dice& luck = server_.time_.luck();
    return server_.delays_[owner_->name()] + luck.between(500us, luck.one_in(50) ? 30ms : 4ms);
  }

  void keep_lease() {
    owner_->after(lane::store, renewal_interval, [this] {
      if (is_closed_)
        return;
      if (is_reachable() && server_.leases_.contains(lease_))
        server_.renew(lease_);
      keep_lease();
    });
  }

  void finish(std::uint64_t number, outcome<commit_answer> result) {
    if (auto waiter = waiting_.extract(number))
      waiter.mapped()(std::move(result));
  }

  void finish_closing() {
    on_update_ = nullptr;
    while (!waiting_.empty())
      finish(waiting_.begin()->first, unavailable());
    for (callback<done>& next : std::exchange(closers_, {}))
      next(done{});
  }

  void tell(outcome<store_update> update, virtual_time extra = {}) {
    if (update.ok()) {
      server_.traffic_.updates.add(bytes_of(update.value().entries));
      server_.traffic_.whole_reads += update.value().is_whole ? 1 : 0;
    }
    const virtual_time wait = extra + latency();
    news_.push_back({server_.time_.now() + wait, std::move(update)});
    owner_->after(lane::store, wait, [this] { deliver(); });
  }

  void deliver() {
    while (!is_closed_ && !news_.empty() && news_.front().due <= server_.time_.now()) {
      outcome<store_update> update = std::move(news_.front().update);
      news_.pop_front();
      on_update_(std::move(update));
    }
  }

  simulated_etcd& server_;
  std::shared_ptr<process> owner_;
  std::uint64_t lease_;
  std::function<void(outcome<store_update>)> on_update_;
  std::deque<news> news_;
  /// The changes since the watch was lost. Nothing if they cannot be told apart from the rest.
  std::optional<std::vector<store_entry>> missed_;
  std::map<std::uint64_t, callback<commit_answer>> waiting_;
  std::vector<callback<done>> closers_;
  std::uint64_t commits_made_ = 0;
  bool is_connected_ = false;
  bool has_connected_ = false;
  bool is_closed_ = false;
};

std::unique_ptr<metadata_store> simulated_etcd::connect(std::shared_ptr<process> owner) {
  return std::make_unique<client>(*this, std::move(owner));
}

void simulated_etcd::stop() {
  time_.trace("etcd", "stopped");
  is_stopped_ = true;
  review_clients();
}

void simulated_etcd::cut(const std::string& host) {
  time_.trace("etcd", "cut off from " + host);
  cut_off_.insert(host);
  review_clients();
}

void simulated_etcd::delay(const std::string& host, virtual_time extra) {
  time_.trace("etcd", fmt::format("{} ms slower for {}", extra / 1ms, host));
  delays_[host] = extra;
}

void simulated_etcd::lose_answers(std::size_t count) {
  time_.trace("etcd", fmt::format("loses one answer in {}", count));
  loses_one_in_ = count;
}

void simulated_etcd::heal() {
  time_.trace("etcd", "healed");
  if (std::exchange(is_stopped_, false))
    for (const auto& lease : leases_)
      renew(lease.first);
  cut_off_.clear();
  delays_.clear();
  loses_one_in_ = 0;
  review_clients();
}

void simulated_etcd::empty() {
  time_.trace("etcd", "emptied");
  records_.clear();
  leases_.clear();
  revision_ = 1;
  for (client* each : clients_)
    each->lose_history();
  review_clients();
}

std::vector<store_entry> simulated_etcd::contents() const {
  std::vector<store_entry> entries;
  entries.reserve(records_.size());
  for (const auto& [key, held] : records_)
    entries.push_back({key, held.value, held.revision});
  return entries;
}

commit_answer simulated_etcd::apply(const store_commit& changes, std::uint64_t lease) {
  traffic_.commits.add(bytes_of(changes.writes));
  const auto holds = [this](const store_commit::condition& asked) {
    const auto found = records_.find(asked.key);
    return asked.revision == (found != records_.end() ? found->second.revision : 0);
  };
  if (!ignores_conditions_ && !std::ranges::all_of(changes.conditions, holds)) {
    ++traffic_.conflicts;
    return std::nullopt;
  }
  std::vector<store_entry> entries;
  for (const store_commit::write& change : changes.writes) {
    if (!change.value.empty()) {
      records_[change.key] = {change.value, revision_ + 1, change.is_leased ? lease : 0};
      entries.push_back({change.key, change.value, revision_ + 1});
      if (change.is_leased)
        renew(lease);
    } else if (records_.erase(change.key) != 0) {
      entries.push_back({change.key, "", 0});
    }
  }
  if (entries.empty())
    return revision_;
  ++revision_;
  if (time_.traces(trace_level::traffic))
    for (const store_entry& entry : entries)
      time_.trace("etcd", fmt::format("revision {} {} {}", revision_,
                                      entry.value.empty() ? "removes" : "writes", entry.key));
  if (observer_)
    std::ranges::for_each(entries, std::ref(observer_));
  for (client* each : clients_)
    each->hear(entries);
  return revision_;
}

void simulated_etcd::check_limits(const store_commit& changes) {
  // With its default settings.
  constexpr std::size_t max_operations = 128;
  constexpr std::size_t max_bytes = 1536 << 10;
  std::set<std::string_view> keys;
  for (const store_commit::write& change : changes.writes)
    if (!keys.insert(change.key).second)
      time_.complain(fmt::format("etcd refuses a commit that writes [{}] twice", change.key));
  // More writes than that go in nested transactions, which leave room for fewer conditions.
  const std::size_t max_conditions = max_operations / (keys.size() > max_operations ? 2 : 1);
  if (changes.conditions.size() > max_conditions || bytes_of(changes.writes) > max_bytes)
    time_.complain(fmt::format("etcd refuses a commit of {} conditions, {} writes and {} bytes",
                               changes.conditions.size(), changes.writes.size(),
                               bytes_of(changes.writes)));
}

void simulated_etcd::renew(std::uint64_t lease) {
  leases_[lease] = time_.now() + lease_lifetime;
  time_.after(lease_lifetime, [this, lease] {
    const auto found = leases_.find(lease);
    if (!is_stopped_ && found != leases_.end() && found->second <= time_.now())
      revoke(lease);
  });
}

void simulated_etcd::revoke(std::uint64_t lease) {
  leases_.erase(lease);
  store_commit removal;
  for (const auto& [key, held] : records_)
    if (held.lease == lease)
      removal.writes.push_back({key, ""});
  std::ignore = apply(removal, 0);
}

void simulated_etcd::review_clients() {
  for (client* each : clients_)
    each->review();
}

}  // namespace troupe

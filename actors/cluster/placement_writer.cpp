#include "actors/cluster/placement_writer.hpp"

#include <algorithm>
#include <map>

#include "actors/cluster/metadata_records.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_reports = 100'000;
/// etcd takes 128 conditions, and a few are not the shards'.
constexpr std::size_t shards_per_commit = 120;
constexpr std::size_t commits_per_plan = 8;
constexpr std::chrono::milliseconds retry_delay{100};

// Each commit costs every node a new state, so a stream of shards that open must share commits.
// After one, such reports gather for a few times as long as it took.
constexpr int gathering_factor = 3;
constexpr std::chrono::nanoseconds max_gathering = std::chrono::milliseconds{25};

bool is_urgent(const copy_report& news) {
  return news.what != copy_report::kind::started;
}

}  // namespace

bool placement_writer::is_registered() const {
  const cluster_state& state = *keeper_.state();
  const member_ptr own = state.find_member(state.own_id());
  return own && own->run == state.origin().self.run;
}

void placement_writer::report(copy_report news, report_callback next) {
  if (reports_.size() >= max_reports)
    throw error(errors::rejected, "{} reports about shards are already waiting", max_reports);
  news.failure.resize(std::min(news.failure.size(), shard_copy::max_failure_bytes));
  if (is_urgent(news))
    gather_until_ = {};
  reports_.push_back({std::move(news), std::move(next)});
  send_reports();
}

void placement_writer::review() {
  plan();
  send_reports();
}

void placement_writer::send_reports() {
  // Without the store, reports that change nothing still succeed, and the others fail at once.
  while (!is_reporting_ && !reports_.empty() && context_.now() >= gather_until_ &&
         (is_registered() || keeper_.trouble())) {
    report_list batch;
    store_commit changes = take_reports(batch);
    if (batch.empty())
      continue;
    is_reporting_ = true;
    keeper_.commit(std::move(changes), [this, batch = std::move(batch),
                                        began = context_.now()](outcome<bool> committed) mutable {
      finish_reports(std::move(batch), std::move(committed), began);
    });
  }
}

store_commit placement_writer::take_reports(report_list& batch) {
  const cluster_state& state = *keeper_.state();
  std::map<std::string, shard_placement> changed;
  std::size_t bytes = 0;
  while (!reports_.empty() && changed.size() < shards_per_commit && bytes < commit_bytes) {
    waiting_report taken = std::move(reports_.front());
    reports_.pop_front();
    const copy_report& news = taken.news;
    const std::string key = keys::shard(news.index_uuid, news.shard);
    const auto earlier = changed.find(key);
    const shard_placement& before =
        earlier != changed.end() ? earlier->second : state.placement(news.index_uuid, news.shard);
    auto after =
        state.find_by_uuid(news.index_uuid) ? after_report(state, before, news) : std::nullopt;
    if (!after && earlier == changed.end()) {
      taken.next(done{});
      continue;
    }
    if (after) {
      bytes += encode_placement(*after).size() + bytes_per_write;
      changed[key] = std::move(*after);
    }
    batch.push_back(std::move(taken));
  }
  store_commit changes;
  for (const auto& [key, placement] : changed) {
    changes.conditions.push_back(keeper_.unchanged(key));
    changes.writes.push_back({key, encode_placement(placement)});
  }
  return changes;
}

void placement_writer::finish_reports(report_list batch, outcome<bool> committed,
                                      time_point began) {
  is_reporting_ = false;
  if (committed.ok() && !committed.value()) {
    reports_.insert(reports_.begin(), batch.begin(), batch.end());
    return send_reports();
  }
  for (const waiting_report& each : batch)
    each.next(committed.ok() ? outcome<done>{done{}} : committed.failure());
  const time_point now = context_.now();
  const std::chrono::nanoseconds pause = std::min(gathering_factor * (now - began), max_gathering);
  if (committed.ok() && pause.count() > 0 && reports_.size() < shards_per_commit &&
      std::ranges::none_of(reports_, is_urgent, &waiting_report::news)) {
    gather_until_ = now + pause;
    run_after(self_, pause, [this] { send_reports(); });
  }
  send_reports();
}

void placement_writer::plan() {
  if (commits_in_flight_ != 0 || keeper_.trouble() || !is_registered())
    return;
  const state_ptr state = keeper_.state();
  const allocation_plan planned = allocator_.plan(*state, context_.now());
  if (planned.review_at)
    next_plan_.set(*planned.review_at);
  std::vector<store_commit> commits = commits_for(planned);
  if (commits.empty()) {
    content_with_ = state;
    return on_rest_();
  }
  commits_in_flight_ = commits.size();
  has_commit_failed_ = false;
  for (store_commit& changes : commits) {
    keeper_.commit(std::move(changes), [this](const outcome<bool>& committed) {
      if (!committed.ok() && !std::exchange(has_commit_failed_, true) && !keeper_.trouble())
        log_warning(fmt::format("cannot place shards: {}", committed.failure().reason()));
      if (--commits_in_flight_ != 0)
        return;
      has_commit_failed_ ? next_plan_.set(context_.now() + retry_delay) : plan();
    });
  }
}

std::vector<store_commit> placement_writer::commits_for(const allocation_plan& planned) const {
  const store_commit fenced{{keeper_.unchanged(keys::allocator)}, {}};
  std::vector<store_commit> commits;
  if (planned.record)
    commits.emplace_back(fenced).writes.push_back(
        {keys::allocator, encode_allocation(*planned.record)});
  // A new record moves the fence, so the moves that do not fit beside it wait for the next plan.
  const std::size_t most = planned.record ? 1 : commits_per_plan;
  std::size_t bytes = 0;
  for (const shard_move& move : planned.moves) {
    if (commits.empty() || commits.back().writes.size() >= shards_per_commit ||
        bytes >= commit_bytes) {
      if (commits.size() == most)
        break;
      commits.push_back(fenced);
      bytes = 0;
    }
    store_commit& changes = commits.back();
    changes.conditions.push_back(keeper_.unchanged(keys::shard(move.index_uuid, move.shard)));
    changes.writes.push_back({changes.conditions.back().key, encode_placement(move.next)});
    bytes += changes.writes.back().value.size() + bytes_per_write;
  }
  const cluster_state& state = *keeper_.state();
  if (!planned.record && state.allocation().holder == state.origin().self) {
    if (store_commit removals = sweep(); !removals.writes.empty())
      commits.push_back(std::move(removals));
  }
  return commits;
}

store_commit placement_writer::sweep() const {
  constexpr std::size_t removals_per_commit = 1000;
  const store_contents& contents = keeper_.contents();
  store_commit removals;
  auto at = contents.lower_bound(keys::shard_prefix);
  while (at != contents.end() && at->first.starts_with(keys::shard_prefix) &&
         removals.writes.size() < removals_per_commit) {
    const std::string_view uuid = keys::parse_shard(at->first).uuid;
    if (keeper_.state()->find_by_uuid(uuid))  // A full stop follows the dash before the numbers.
      at = contents.lower_bound(fmt::format("{}{}.", keys::shard_prefix, uuid));
    else
      removals.writes.push_back({(at++)->first, ""});
  }
  return removals;
}

}  // namespace troupe

#include "actors/cluster/metadata_keeper.hpp"

#include <algorithm>

#include "actors/cluster/metadata_records.hpp"
#include "actors/cluster/state_decoder.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

/// How long the watch may take to tell of a commit.
constexpr std::chrono::seconds watch_patience{3};
constexpr std::chrono::seconds disk_retry{1};

/// Whether an update could mean that the store has been emptied or replaced.
bool touches_foundations(const store_update& update) {
  return update.is_whole || std::ranges::any_of(update.entries, [](const store_entry& entry) {
           return entry.key == keys::founding ||
                  (entry.key == keys::cluster && entry.value.empty());
         });
}

store_contents without_leases(store_contents changes) {
  std::erase_if(changes,
                [](const auto& each) { return each.first.starts_with(keys::live_prefix); });
  return changes;
}

bool has_prefix(const store_contents& changes, std::string_view prefix) {
  const auto first = changes.lower_bound(prefix);
  return first != changes.end() && first->first.starts_with(prefix);
}

}  // namespace

metadata_keeper::metadata_keeper(caf::scheduled_actor* self, const node_context& context,
                                 metadata_store& store, keeper_origin origin,
                                 std::function<void()> on_change)
    : self_(self),
      context_(context),
      store_(store),
      cluster_name_(std::move(origin.cluster_name)),
      copy_(std::move(origin.copy)),
      on_change_(std::move(on_change)),
      contents_(std::move(origin.contents)),
      state_(std::move(origin.state)),
      waits_(self) {
  store_.watch(
      in_context(self_, [this](outcome<store_update> update) { receive(std::move(update)); }));
}

store_commit::condition metadata_keeper::unchanged(std::string key) const {
  const std::uint64_t revision = entry_of(contents_, key).revision;
  return {std::move(key), revision};
}

store_contents metadata_keeper::accepted() const {
  store_contents all = contents_;
  if (applying_)
    apply_changes(all, *applying_);
  apply_changes(all, pending_);
  return all;
}

std::optional<error> metadata_keeper::trouble() const {
  if (barred_ || apply_failure_)
    return barred_ ? barred_ : apply_failure_;
  if (standing() == store_standing::following)
    return std::nullopt;
  return error{errors::metadata_unavailable, verdict_.advice};
}

void metadata_keeper::receive(outcome<store_update> update) {
  if (!update.ok()) {
    set_verdict({store_standing::away, update.failure().reason()});
    return announce();
  }
  store_update& news = update.value();
  if (offered_ || standing() != store_standing::following || touches_foundations(news)) {
    const store_contents own = accepted();
    if (news.is_whole || !offered_)
      offered_ = news.is_whole ? store_contents{} : own;
    for (store_entry& entry : news.entries)
      apply_entry(*offered_, std::move(entry));
    judge_offer(own);
    apply_pending();
    return announce();
  }
  for (store_entry& entry : news.entries) {
    store_entry& place = pending_[entry.key];
    place = std::move(entry);
  }
  apply_pending();
}

void metadata_keeper::judge_offer(const store_contents& own) {
  auto judged = attempt([&] { return judge_store(own, *offered_, cluster_name_); });
  if (!judged.ok())
    return set_verdict({store_standing::foreign, fmt::format("what etcd holds cannot be read: {}",
                                                             judged.failure().reason())});
  if (judged.value().standing != store_standing::following)
    return set_verdict(std::move(judged.value()));
  store_contents changes = difference(own, *std::exchange(offered_, std::nullopt));
  // Until the state shows a new founding, the revisions that commits go by are another store's.
  if (standing() != store_standing::following || changes.contains(keys::founding))
    set_verdict({store_standing::catching_up, "the node is catching up with etcd"});
  changes.merge(pending_);
  pending_ = std::move(changes);
  needs_catching_up_ = standing() == store_standing::catching_up;
}

void metadata_keeper::set_verdict(store_verdict verdict) {
  const store_standing before = std::exchange(verdict_, std::move(verdict)).standing;
  if (before == standing() || !state_->origin().is_clustered || barred_)
    return;
  if (standing() == store_standing::following)
    log_info(fmt::format("following cluster [{}] in etcd", cluster_name_));
  else if (standing() == store_standing::away)
    log_warning(fmt::format("the metadata cannot change for now: {}", verdict_.advice));
  else if (standing() != store_standing::catching_up && contents_.contains(keys::revision))
    log_warning(fmt::format("keeping this node's own copy of the metadata: {}", verdict_.advice));
}

void metadata_keeper::apply_pending() {
  if (applying_ || (pending_.empty() && !needs_catching_up_))
    return;
  applying_ = std::make_shared<const store_contents>(std::exchange(pending_, {}));
  needs_catching_up_ = false;
  const auto lasting =
      std::make_shared<const store_contents>(copy_ ? without_leases(*applying_) : store_contents{});
  auto work = [copy = copy_, lasting, changes = applying_, before = state_] {
    if (!lasting->empty())
      copy->write(*lasting);
    return state_ptr{std::make_shared<const cluster_state>(state_after(*before, *changes))};
  };
  // Reports of lost links need neither the disk nor a mapping, so they wait for no thread.
  if (lasting->empty() && !has_prefix(*applying_, keys::index_prefix))
    finish_applying(attempt(work));
  else
    run_job(self_, context_.jobs, job_kind::sync, std::move(work),
            [this](outcome<state_ptr> applied) { finish_applying(std::move(applied)); });
}

void metadata_keeper::finish_applying(outcome<state_ptr> applied) {
  if (!applied.ok()) {
    if (!apply_failure_)
      log_warning(fmt::format("cannot take new metadata: {}", applied.failure().reason()));
    apply_failure_ = error{errors::metadata_unavailable, "this node cannot take new metadata: {}",
                           applied.failure().reason()};
    run_after(self_, disk_retry, [this] {
      pending_.merge(store_contents{*std::exchange(applying_, nullptr)});
      apply_pending();
    });
    return announce();
  }
  apply_failure_.reset();
  apply_changes(contents_, *std::exchange(applying_, nullptr));
  state_ = std::move(applied.value());
  if (standing() == store_standing::catching_up && !needs_catching_up_)
    set_verdict({store_standing::following, {}});
  announce();
  apply_pending();
}

void metadata_keeper::announce() {
  run_logged(on_change_);
  waits_.review();
}

void metadata_keeper::commit(store_commit changes, commit_callback next) {
  if (const auto why = trouble())
    return actor_door{self_}.post([next, why] { next(*why); });
  changes.conditions.push_back(unchanged(keys::founding));
  if (std::ranges::any_of(changes.writes, [](const auto& write) { return !write.is_leased; }))
    changes.writes.push_back({keys::revision, context_.random_uuid()});
  auto finish = [this, next, conditions = changes.conditions,
                 witness =
                     changes.writes.empty() ? "" : changes.writes.back().key](store_answer answer) {
    if (!answer.ok())
      return next(answer.failure());
    const std::optional<std::uint64_t> made = answer.value();
    const auto is_stale = [this](const store_commit::condition& each) {
      return entry_of(contents_, each.key).revision != each.revision;
    };
    await_shown(
        [this, made, witness, conditions, is_stale] {
          return made ? witness.empty() || entry_of(contents_, witness).revision >= *made
                      : std::ranges::any_of(conditions, is_stale);
        },
        made.has_value(), next);
  };
  send(std::move(changes), std::move(finish));
}

void metadata_keeper::send(store_commit changes, std::function<void(store_answer)> next) {
  const std::uint64_t id = ++last_sent_;
  in_flight_.emplace(id, std::move(next));
  store_.commit(std::move(changes), in_context(self_, [this, id](store_answer answer) {
                  if (const auto sent = in_flight_.extract(id))
                    sent.mapped()(std::move(answer));
                }));
}

void metadata_keeper::await_shown(const std::function<bool()>& is_shown, bool is_made,
                                  const commit_callback& next) {
  waits_.add([this, is_shown] { return barred_ || apply_failure_ || is_shown(); }, watch_patience,
             [this, is_shown, is_made, next](bool has_ended) {
               if (is_shown())
                 next(is_made);
               else if (!has_ended && applying_)
                 await_shown(is_shown, is_made, next);  // The delay is this node's own.
               else
                 next(trouble().value_or(
                     error{errors::metadata_unavailable, "etcd did not tell of a commit in time"}));
             });
}

void metadata_keeper::seed(const store_contents& values, commit_callback next) {
  std::vector<store_commit::write> writes;
  for (const auto& [key, entry] : offered()) {
    if (!values.contains(key) && key != keys::seeding && key != keys::revision)
      writes.push_back({key, ""});
  }
  for (const auto& [key, entry] : values) {
    if (key != keys::cluster && key != keys::founding && key != keys::revision)
      writes.push_back({key, entry.value});
  }
  const auto plan = std::make_shared<seeding>(
      seeding{decode_globals(entry_of(values, keys::cluster).value).cluster_uuid,
              std::move(writes),
              {{keys::founding, entry_of(values, keys::founding).value},
               {keys::cluster, entry_of(values, keys::cluster).value},
               {keys::revision, context_.random_uuid()},
               {keys::seeding, ""}},
              std::move(next)});
  send_seeds(plan, entry_of(offered(), keys::seeding).revision);
}

void metadata_keeper::send_seeds(const std::shared_ptr<seeding>& plan, std::uint64_t claim) {
  if (barred_)
    return plan->next(*barred_);
  store_commit changes{{{keys::cluster, 0}, {keys::seeding, claim}}, {}};
  std::size_t bytes = 0;
  while (!plan->writes.empty()) {
    bytes += plan->writes.back().value.size() + bytes_per_write;
    if (bytes > commit_bytes && !changes.writes.empty())
      break;
    changes.writes.push_back(std::move(plan->writes.back()));
    plan->writes.pop_back();
  }
  if (plan->writes.empty())
    changes.writes.insert(changes.writes.end(), plan->last.begin(), plan->last.end());
  else
    changes.writes.push_back({keys::seeding, plan->cluster_uuid});
  send(std::move(changes), [this, plan](store_answer answer) {
    if (!answer.ok())
      plan->next(answer.failure());
    else if (!answer.value() || plan->writes.empty())
      plan->next(answer.value().has_value());
    else
      send_seeds(plan, *answer.value());
  });
}

void metadata_keeper::bar(error why) {
  barred_ = std::move(why);
  actor_door{self_}.post([this] {
    for (const auto& sent : std::exchange(in_flight_, {}))
      run_logged([&] { sent.second(*barred_); });
    announce();
  });
}

}  // namespace troupe

#include "actors/cluster/membership.hpp"

#include <algorithm>

#include "actors/cluster/metadata_records.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

/// How long a node that has no copy to start from waits for the store.
constexpr std::chrono::seconds joining_patience{60};
/// How long one that has a copy waits.
constexpr std::chrono::seconds rejoining_patience{3};
/// Longer than the lease of a run that has ended can last.
constexpr std::chrono::seconds rival_patience{15};
constexpr std::chrono::milliseconds rejoin_delay{100};

/// Where a single node's shard stands as that node founds a cluster.
shard_placement placed_on(const std::string& node_id) {
  shard_placement placement;
  placement.primary_term = 1;
  placement.primary = node_id;
  placement.last_assignment = 1;
  placement.copies.push_back({.node = node_id, .assignment = 1, .state = copy_state::in_sync});
  return placement;
}

}  // namespace

membership::membership(caf::scheduled_actor* self, const node_context& context,
                       metadata_keeper& keeper, links& peers, membership_origin origin,
                       std::function<void(outcome<done>)> on_settled)
    : self_(self),
      context_(context),
      keeper_(keeper),
      peers_(peers),
      own_(std::make_shared<const member>(std::move(origin.self))),
      folder_(std::move(origin.folder)),
      owner_(std::move(origin.owner)),
      on_settled_(std::move(on_settled)),
      began_(context.now()) {
  if (!keeper_.state()->origin().is_clustered)
    return;
  next_review_.set(began_ + rejoining_patience);
  run_after(self_, joining_patience, [this] {
    if (on_settled_)
      give_up(error{errors::metadata_unavailable, "could not join cluster [{}] in {} seconds: {}",
                    owner_.cluster_name, joining_patience.count(),
                    keeper_.trouble().value_or(error{errors::internal, "etcd is busy"}).reason()});
  });
}

state_ptr membership::own_view() const {
  const member_ptr stored = keeper_.state()->find_member(own_->id);
  if (stored && stored->run == own_->run)
    return keeper_.state();
  cluster_state view = *keeper_.state();
  view.put(own_);
  return std::make_shared<const cluster_state>(std::move(view));
}

void membership::note(const link_event& event) {
  watch_.note(event, context_.now());
  review();
}

bool membership::has_joined() const {
  return keeper_.contents().contains(keys::revision);
}

void membership::review() {
  if (has_ended_)
    return;
  const store_standing standing = keeper_.standing();
  if (standing == store_standing::foreign && on_settled_)
    return refuse_foreign();
  if (standing == store_standing::empty && !has_joined())
    return found();
  const bool follows = standing == store_standing::following;
  const bool is_expected =
      standing == store_standing::catching_up ||
      (standing == store_standing::unknown && context_.now() < began_ + rejoining_patience);
  if (follows ? !may_take_id() : is_expected || !has_joined())
    return;

  admit();
  update_peers();
  const link_watch::finding links = watch_.review(*keeper_.state(), context_.now());
  if (links.review_at)
    next_review_.set(*links.review_at);
  if (follows)
    write_own_keys(links.lost);
  else
    settle(done{});
}

void membership::found() {
  if (is_writing_)
    return;
  // What another node has begun to write is left for it to finish.
  const std::string& uuid = keeper_.state()->globals().cluster_uuid;
  const std::string& claimant = entry_of(keeper_.offered(), keys::seeding).value;
  if (!claimant.empty() && claimant != uuid)
    return;
  if (!uuid.empty() && !owner_.is_founding)
    return mark_founding(true, [this] { review(); });
  is_writing_ = true;
  keeper_.seed(first_contents(), [this](const outcome<bool>& seeded) {
    if (!seeded.ok() && !seeded.failure().is(errors::metadata_unavailable))
      return give_up(seeded.failure());
    is_writing_ = false;
    // The watch may not have told yet of the cluster that this node, or another, has founded.
    if (keeper_.standing() == store_standing::empty)
      next_review_.set(context_.now() + rejoin_delay);
    else
      review();
  });
}

store_contents membership::first_contents() const {
  const cluster_state& state = *keeper_.state();
  store_contents contents = keeper_.contents();
  const auto put = [&](const std::string& key, std::string value) {
    contents[key] = {key, std::move(value), 0};
  };
  if (!contents.contains(keys::cluster)) {
    cluster_globals globals;
    globals.cluster_uuid = context_.random_uuid();
    put(keys::cluster, encode_globals(globals));
  }
  put(keys::founding, encode_founding(0));
  put(keys::node(own_->id), encode_member(*own_));
  const std::string here = encode_placement(placed_on(own_->id));
  for (const index_ptr& index : state.indices()) {
    for (std::uint32_t number = 0; number < index->routing.shards; ++number)
      put(keys::shard(index->uuid, number), here);
  }
  return contents;
}

void membership::mark_founding(bool is_founding, const std::function<void()>& next) {
  is_writing_ = true;
  owner_.is_founding = is_founding;
  run_job(
      self_, context_.jobs, job_kind::sync,
      [folder = folder_, owner = owner_] { folder->write_owner(owner); },
      [this, next](const outcome<done>& written) {
        is_writing_ = false;
        written.ok() ? next() : give_up(written.failure());
      });
}

void membership::refuse_foreign() {
  if (is_writing_)
    return;
  const error why{errors::illegal_argument, keeper_.trouble().value().reason()};
  // Another node founded the cluster first, so the folder is still a single node's.
  if (owner_.is_founding && !has_joined())
    mark_founding(false, [this, why] { give_up(why); });
  else
    give_up(why);
}

bool membership::may_take_id() {
  const member_ptr stored = keeper_.state()->find_member(own_->id);
  if (!stored || stored->run == own_->run)
    return true;
  if (std::ranges::find(owner_.runs, stored->run) == owner_.runs.end()) {
    give_up(error{errors::metadata_unavailable,
                  "node [{}] has since been started as [{}] at [{}] from another copy of this data "
                  "folder; give this node an empty folder",
                  own_->id, stored->name, stored->transport_address});
    return false;
  }
  // This process holds its address, so an earlier run at that address has ended.
  if (!stored->is_live || stored->transport_address == own_->transport_address)
    return true;
  if (!rival_seen_) {
    rival_seen_ = context_.now();
    log_info(fmt::format("waiting for the lease of this node's earlier run at [{}] to end",
                         stored->transport_address));
  }
  if (context_.now() < *rival_seen_ + rival_patience)
    next_review_.set(*rival_seen_ + rival_patience);
  else
    give_up(error{errors::metadata_unavailable,
                  "node [{}] is running as [{}] at [{}], and this data folder is a copy of its "
                  "own; give this node an empty folder",
                  own_->id, stored->name, stored->transport_address});
  return false;
}

void membership::admit() {
  if (!std::exchange(is_admitted_, true))
    peers_.start(
        {keeper_.state()->globals().cluster_uuid, own_->id, own_->run, own_->transport_address});
}

void membership::update_peers() {
  std::vector<node_run> runs;
  std::vector<link_end> ends;
  for (const member_ptr& node : keeper_.state()->members()) {
    if (node->id == own_->id)
      continue;
    runs.push_back({node->id, node->run});
    ends.push_back(
        {keeper_.state()->globals().cluster_uuid, node->id, node->run, node->transport_address});
  }
  if (runs == linked_runs_)
    return;
  linked_runs_ = std::move(runs);
  peers_.set_peers(std::move(ends));
}

void membership::write_own_keys(const std::vector<node_run>& lost) {
  const member_ptr stored = keeper_.state()->find_member(own_->id);
  const bool is_registered = stored && stored->run == own_->run;
  if (is_registered && stored->is_live)
    settle(done{});
  if (is_writing_ || keeper_.trouble() ||
      (is_registered && stored->is_live && stored->lost == lost))
    return;
  store_commit changes{{keeper_.unchanged(keys::node(own_->id))}, {}};
  if (!is_registered)
    changes.writes.push_back({keys::node(own_->id), encode_member(*own_)});
  changes.writes.push_back({keys::live(own_->id), encode_liveness({own_->run, lost}), true});
  is_writing_ = true;
  keeper_.commit(std::move(changes), [this](const outcome<bool>& committed) {
    is_writing_ = false;
    committed.ok() ? review() : next_review_.set(context_.now() + rejoin_delay);
  });
}

void membership::settle(outcome<done> result) {
  if (on_settled_)
    std::exchange(on_settled_, nullptr)(std::move(result));
}

void membership::give_up(const error& why) {
  if (std::exchange(has_ended_, true))
    return;
  keeper_.bar(why);
  if (is_admitted_)
    peers_.set_peers({});
  if (!on_settled_)
    log_warning(fmt::format("this node has left the cluster: {}", why.reason()));
  settle(why);
}

}  // namespace troupe

#include "actors/shard/read_leases.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "actors/protocol/shard.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "engine/index/store/shard_store.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using time_point = std::chrono::steady_clock::time_point;
using lease_request = wire<schema::LeaseRequest>;
using lease_grant = wire<schema::LeaseGrant>;

/// The holder lets go sooner than the granter, whose clock may run faster.
constexpr auto held_duration = lease_duration * 9 / 10;
constexpr auto confirm_patience = 1s;
constexpr auto confirm_interval = 20ms;

struct lease {
  /// Granted to this node.
  time_point held_until = time_point::min();
  std::uint64_t revision = 0;
  bool is_renewing = false;
  /// Granted by it.
  time_point granted_until = time_point::min();
};

enum class cover : std::uint8_t { covered, uncertain, out_of_sync };

}  // namespace

struct read_leases::parts : std::enable_shared_from_this<parts> {
  struct waiter {
    std::string index_uuid;
    std::uint32_t number;
    time_point asked;
    callback<done> next;
  };

  parts(const node_context& context, const links& peers, const cluster_service& cluster)
      : context(context), peers(peers), cluster(cluster) {}

  /// Also renews the leases that it needs and that are past half their time. A lease that ends
  /// after a get was `asked` covers it, even if a slow link delivers the grant only after that end.
  cover check(std::string_view index_uuid, std::uint32_t number,
              std::optional<time_point> asked = {}) {
    const state_ptr state = cluster.state();
    if (!state->origin().is_clustered)
      return cover::covered;
    const index_ptr index = state->find_by_uuid(index_uuid);
    const shard_placement& placement = state->placement(index_uuid, number);
    const shard_copy* own = placement.copy_on(state->own_id());
    if (!index || own == nullptr || !own->serves_during(state->tenure_of(*index, own->node)))
      return cover::out_of_sync;
    const time_point now = context.now();
    cover found = cover::covered;
    std::vector<std::string> to_renew;
    std::unique_lock lock{mutex};
    for (const shard_copy& copy : placement.copies) {
      // A copy that is recovering may be in sync, and promoted, before this node hears of it.
      if (&copy == own || !copy.is_fed())
        continue;
      lease& held = leases[copy.node];
      if (held.held_until <= asked.value_or(now) || held.revision > state->origin().revision)
        found = cover::uncertain;
      if (held.held_until <= now + held_duration / 2 && !std::exchange(held.is_renewing, true))
        to_renew.push_back(copy.node);
    }
    lock.unlock();
    for (const std::string& node : to_renew)
      renew(node, state->own_id());
    return found;
  }

  void renew(const std::string& node, const std::string& own_id) {
    message_builder<schema::LeaseRequest> request{64};
    request->setNode(own_id);
    ask(peers.to<lease_actor>(node), std::move(request).finish(),
        [self = shared_from_this(), node, asked = context.now()](outcome<lease_grant> grant) {
          {
            const std::lock_guard lock{self->mutex};
            lease& held = self->leases[node];
            held.is_renewing = false;
            if (!grant.ok())
              return;
            held.held_until = asked + held_duration;
            held.revision = grant.value()->getRevision();
          }
          self->post([self] { self->review(); });
        });
  }

  /// The grant is noted before the state is read. So whoever publishes a newer state and then asks
  /// what has been granted learns of every grant that names an older one.
  lease_grant grant(const lease_request& request) {
    {
      const std::lock_guard lock{mutex};
      last_granted_until = context.now() + lease_duration;
      leases[request->getNode()].granted_until = last_granted_until;
    }
    message_builder<schema::LeaseGrant> granted{32};
    granted->setRevision(cluster.state()->origin().revision);
    return std::move(granted).finish();
  }

  /// An earlier run of this node may have granted leases just before this one began.
  [[nodiscard]] time_point forgotten_until() const {
    return cluster.state()->origin().is_clustered ? started + lease_duration : time_point::min();
  }

  void post(job work) const { door->post(std::move(work)); }

  // These two run in the actor.
  void review() {
    const time_point now = context.now();
    std::erase_if(waiters, [&](waiter& waiting) {
      const cover found = check(waiting.index_uuid, waiting.number, waiting.asked);
      if (found == cover::covered)
        waiting.next(done{});
      else if (found == cover::out_of_sync || now >= waiting.asked + confirm_patience)
        waiting.next(error{errors::shard_unavailable,
                           "this copy of shard [{}] cannot be sure that it is up to date",
                           waiting.number});
      else
        return false;
      return true;
    });
    if (!waiters.empty() && !std::exchange(is_review_due, true))
      run_after(actor, confirm_interval, [self = shared_from_this()] {
        self->is_review_due = false;
        self->review();
      });
  }

  void wait(waiter added) {
    waiters.push_back(std::move(added));
    if (waiters.size() == 1 || !is_review_due ||
        check(waiters.back().index_uuid, waiters.back().number) != cover::uncertain)
      review();
  }

  const node_context& context;
  const links& peers;
  const cluster_service& cluster;
  const time_point started = context.now();
  lease_actor handle;
  caf::scheduled_actor* actor = nullptr;
  std::optional<actor_door> door;

  std::mutex mutex;
  std::map<std::string, lease, std::less<>> leases;
  time_point last_granted_until = time_point::min();

  /// Each is a client's request, and leaves within `confirm_patience`.
  std::list<waiter> waiters;
  bool is_review_due = false;
};

read_leases::read_leases(const node_context& context, links& peers, const cluster_service& cluster)
    : parts_(std::make_shared<parts>(context, peers, cluster)) {
  parts* const own = parts_.get();
  own->handle =
      context.system.spawn([own](lease_actor::pointer self) -> lease_actor::behavior_type {
        prepare_actor(self);
        return {on_request<lease_request, lease_grant>(
            self, [own](const lease_request& request, const reply<lease_grant>& out) {
              out.deliver(own->grant(request));
            })};
      });
  own->actor =
      dynamic_cast<caf::scheduled_actor*>(caf::actor_cast<caf::abstract_actor*>(own->handle));
  own->door.emplace(own->actor);
  peers.route<lease_request>([own](const lease_request&, link_id) { return own->handle; });
}

read_leases::~read_leases() = default;

void read_leases::stop() const {
  parts_->post([own = parts_] {
    for (parts::waiter& waiting : std::exchange(own->waiters, {}))
      waiting.next(error{errors::unanswered, "the node is stopping"});
    own->actor->quit();
  });
}

bool read_leases::covers(std::string_view index_uuid, std::uint32_t number) const {
  return parts_->check(index_uuid, number) == cover::covered;
}

void read_leases::confirm(std::string_view index_uuid, std::uint32_t number,
                          callback<done> next) const {
  parts::waiter added{std::string{index_uuid}, number, parts_->context.now(), std::move(next)};
  parts_->post([own = parts_, added = std::move(added)]() mutable { own->wait(std::move(added)); });
}

time_point read_leases::granted_until(std::string_view node_id) const {
  const std::lock_guard lock{parts_->mutex};
  const auto found = parts_->leases.find(node_id);
  return std::max(parts_->forgotten_until(),
                  found != parts_->leases.end() ? found->second.granted_until : time_point::min());
}

time_point read_leases::granted_until() const {
  const std::lock_guard lock{parts_->mutex};
  return std::max(parts_->forgotten_until(), parts_->last_granted_until);
}

}  // namespace troupe

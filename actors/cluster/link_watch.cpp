#include "actors/cluster/link_watch.hpp"

#include <algorithm>

namespace troupe {
namespace {

/// Enough to dial again a node whose connection merely broke.
constexpr std::chrono::milliseconds redial_grace{50};

}  // namespace

void link_watch::note(const link_event& event, time_point now) {
  contact& other = contacts_[{event.other.node_id, event.other.run}];
  if (event.is_made)
    other.link = event.link;
  else if (other.link == event.link)
    other = {0, now + redial_grace};
}

link_watch::finding link_watch::review(const cluster_state& state, time_point now) {
  std::erase_if(contacts_, [&](const auto& each) {
    const member_ptr node = state.find_member(each.first.id);
    return each.second.link == 0 && (!node || node->run != each.first.run);
  });
  finding found;
  for (const member_ptr& node : state.members()) {
    if (node->id == state.own_id())
      continue;
    const node_run run{node->id, node->run};
    const contact& other =
        contacts_.try_emplace(run, contact{0, now + link_patience}).first->second;
    if (other.link != 0)
      continue;
    if (other.lost_at <= now)
      found.lost.push_back(run);
    else
      found.review_at = std::min(found.review_at.value_or(other.lost_at), other.lost_at);
  }
  return found;
}

}  // namespace troupe

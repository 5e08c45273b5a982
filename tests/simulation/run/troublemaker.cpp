#include "tests/simulation/run/troublemaker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_nodes = 5;

std::string excluding(std::string_view name_as_json) {
  return fmt::format(R"({{"persistent":{{"cluster.routing.allocation.exclude._name":{}}}}})",
                     name_as_json);
}

fault fault_before(fault limit, dice& luck) {
  return static_cast<fault>(luck.below(static_cast<std::size_t>(limit)));
}

}  // namespace

void troublemaker::strike_one_at_a_time(std::size_t count) {
  for (; count > 0; --count) {
    if (luck_.one_in(2))
      operate(true);
    time_.run_for(luck_.between(0ms, luck_.one_in(2) ? 30ms : 300ms));
    simulated_node& victim = choose_victim();
    time_.run_until([&] { return victim.is_responsive(); }, 1min);  // It may just have been added.
    crowd(victim);
    const fault kind = fault_before(fault::etcd_out_of_reach, luck_);
    strike(kind, victim);
    wait_a_while();
    if (kind == fault::stop)
      time_.run_until([&] { return !victim.is_running(); }, 2min);
    heal();
    // Late news of the fault may yet evict a copy, until every link has been heard from.
    time_.run_for(500ms);
    if (!cluster_.await_members() || !cluster_.await_health("green"))
      throw error{errors::internal, "the cluster did not get over a fault"};
    end_spells();
  }
}

void troublemaker::strike_at_will(std::size_t count) {
  for (; count > 0; --count) {
    const bool is_ambush = luck_.one_in(3);
    if (!is_ambush)
      time_.run_for(luck_.between(0ms, luck_.one_in(2) ? 100ms : 1s));
    if (luck_.one_in(2))
      operate(false);
    simulated_node& victim = choose_victim();
    is_ambush ? lie_in_wait() : crowd(victim);
    // Crashes and pauses find the most.
    strike(fault_before(luck_.one_in(3) ? fault::isolation : fault::count, luck_), victim);
    if (luck_.one_in(3))
      time_.run_for(luck_.between(0ms, 150ms));
    else
      wait_a_while();
    if (luck_.one_in(2)) {
      heal();
      end_spells();
    } else {
      simulated_node& lucky = some_node();
      lucky.resume();
      lucky.start();
    }
  }
}

void troublemaker::make_peace() {
  const auto is_at_peace = [this] {
    heal();
    return orders_in_hand_ == 0 && std::ranges::all_of(cluster_, &simulated_node::is_responsive);
  };
  if (!time_.poll_until(is_at_peace, 5min))
    throw error{errors::internal, "a node did not start, or an operator got no answer"};
  end_spells();
  if (has_caused(fault::lossy_etcd) || has_caused(fault::slow_etcd))
    time_.run_for(5s);  // For the commits that are still on their way.
  if (std::ranges::any_of(spells_, &spell::cuts_etcd))
    time_.run_for(1s);  // For the nodes to find etcd again, and make the moves that were due.
  if (has_drained_)
    insist("PUT", "/_cluster/settings", excluding("null"));
  if (has_closed_)
    insist("POST", fmt::format("/{}/_open", index_), "");
}

bool troublemaker::has_caused(fault kind) const {
  return std::ranges::find(spells_, kind, &spell::kind) != spells_.end();
}

bool troublemaker::excuses(const failed_request& failure) const {
  return std::ranges::any_of(spells_, [&](const spell& each) {
    return each.began <= failure.ended && failure.began <= each.ended &&
           (std::ranges::count(each.victims, failure.node) > 0 ||
            (failure.needs_etcd && each.cuts_etcd));
  });
}

bool troublemaker::may_have_misled(virtual_time from, virtual_time to) const {
  return std::ranges::any_of(spells_, [&](const spell& each) {
    return each.kind >= fault::pause && each.began <= to && from - 2s <= each.ended;
  });
}

simulated_node& troublemaker::some_node() {
  return cluster_[luck_.below(cluster_.size())];
}

simulated_node& troublemaker::choose_victim() {
  if (luck_.one_in(2))
    return some_node();
  auto leader = attempt(
      [this] { return luck_.one_in(4) ? &cluster_.allocator() : &cluster_.primary_of(index_, 0); });
  return leader.ok() ? *leader.value() : some_node();
}

void troublemaker::crowd(simulated_node& victim) {
  users_.burst(4, 20ms, &victim);
  time_.run_for(20ms);
  users_.burst(10, 4ms, &victim);
  time_.run_for(luck_.between(1ms, 4ms));
}

void troublemaker::lie_in_wait() {
  const std::string step =
      luck_.pick(std::array{"follow_request", "follow_response", "file_request", "a commit"});
  const auto count = [&] {
    const traffic_by_type& sent = cluster_.network().traffic();
    if (const auto found = sent.find(step); found != sent.end())
      return found->second.messages;
    return step == "a commit" ? cluster_.etcd().traffic().commits.messages : 0;
  };
  users_.burst(10, 100ms);
  time_.run_until([&, enough = count() + 1 + luck_.below(4)] { return count() >= enough; }, 1s);
  time_.run_for(luck_.between(0ms, 3ms));
}

void troublemaker::strike(fault kind, simulated_node& victim) {
  simulated_node* other = &victim;
  while (other == &victim)
    other = &some_node();
  spells_.push_back({kind, {&victim}, time_.now()});
  switch (kind) {
    case fault::kill:
      return victim.kill();
    case fault::power_cut:
      return victim.cut_power();
    case fault::stop:
      return victim.stop();
    case fault::pause:
      return victim.pause();
    case fault::slow_disk:
      spells_.back().victims.clear();
      return victim.slow_down(job_kind::sync, luck_.between(10ms, 400ms));
    case fault::absent_etcd:
      spells_.back().victims.clear();
      spells_.back().cuts_etcd = true;
      return cluster_.etcd().stop();
    case fault::etcd_out_of_reach:
      spells_.back().cuts_etcd = true;
      return cluster_.etcd().cut(victim.name());
    case fault::slow_etcd:
      return cluster_.etcd().delay(victim.name(), luck_.between(10ms, 1500ms));
    case fault::lossy_etcd:
      return cluster_.etcd().lose_answers(2 + luck_.below(4));
    case fault::blackout:
      std::ranges::for_each(cluster_, &simulated_node::cut_power);
      return;
    case fault::power_cut_in_a_job:
      return victim.cut_power_after(luck_.below(30));
    case fault::disk_error:
      return victim.storage().fail_after(luck_.below(30));
    default:
      return strike_network(kind, victim, *other);
  }
}

void troublemaker::strike_network(fault kind, simulated_node& victim, simulated_node& other) {
  simulated_network& network = cluster_.network();
  const bool is_outward = luck_.one_in(2);
  if (kind == fault::broken_link || kind == fault::reset) {
    spells_.back().victims.push_back(&other);
    if (kind == fault::reset)
      return network.reset(victim.name(), other.name());
    network.cut(victim.name(), other.name());
    if (is_outward)
      network.cut(other.name(), victim.name());
    return;
  }
  if (kind == fault::isolation) {
    cluster_.isolate(victim);
    spells_.back().cuts_etcd = is_outward;
    if (is_outward)
      cluster_.etcd().cut(victim.name());
    return;
  }
  const virtual_time delay = luck_.between(5ms, 400ms);
  for (const simulated_node& far : cluster_) {
    const std::string& from = is_outward ? victim.name() : far.name();
    const std::string& to = is_outward ? far.name() : victim.name();
    if (&far == &victim || (kind == fault::split && &far == &other))
      continue;
    if (kind == fault::slow_links) {
      network.delay(from, to, delay);
    } else if (kind == fault::one_way_isolation) {
      network.cut(from, to);
    } else {
      for (const std::string& near : {victim.name(), other.name()}) {
        network.cut(near, far.name());
        network.cut(far.name(), near);
      }
    }
  }
}

void troublemaker::operate(bool keeps_serving) {
  const auto order = [this](std::string method, std::string target, std::string body = "") {
    ++orders_in_hand_;
    some_node().send(std::move(method), std::move(target), std::move(body),
                     [this](const rest_answer& /*answer*/) { --orders_in_hand_; });
  };
  const std::string index = "/" + index_;
  switch (luck_.below(keeps_serving ? 7 : 8)) {
    case 0:
    case 1:
      return order("POST", index + "/_flush");
    case 2:
      return order("POST", index + "/_forcemerge?max_num_segments=1");
    case 3:
    case 4:
      return order("PUT", index + "/_settings",
                   fmt::format(R"({{"number_of_replicas":{}}})",
                               keeps_serving ? 1 + luck_.below(2) : luck_.below(3)));
    case 5:
      // With three nodes that hold data, a drain may leave a second replica no place.
      if (keeps_serving && cluster_.size() == 3)
        return;
      has_drained_ = true;
      return order("PUT", "/_cluster/settings", excluding('"' + some_node().name() + '"'));
    case 6:
      if (cluster_.size() < most_nodes)
        cluster_.add_node(cluster_[0].options());
      return;
    default:
      has_closed_ = true;
      order("POST", index + "/_close");
      time_.run_for(luck_.between(0ms, 300ms));
      return order("POST", index + "/_open");
  }
}

void troublemaker::wait_a_while() {
  // Less than a link's patience, about as long, and longer than a lease in etcd.
  constexpr std::array<virtual_time, 5> longest{100ms, 1s, 2500ms, 3500ms, 8s};
  const virtual_time most = luck_.pick(longest);
  time_.run_for(luck_.between(most / 2, most));
}

void troublemaker::heal() {
  for (simulated_node& node : cluster_) {
    if (node.is_paused())
      users_.burst(6, 2ms, &node);
    node.slow_down(job_kind::sync, {});
    node.storage().cancel_faults();
  }
  time_.run_for(1ms);
  cluster_.heal();
}

void troublemaker::end_spells() {
  for (spell& each : spells_)
    each.ended = std::min(each.ended, time_.now());
}

void troublemaker::insist(const std::string& method, const std::string& target,
                          const std::string& body) {
  rest_answer answer;
  const auto is_obeyed = [&] {
    answer = cluster_.any().call(method, target, body);
    return answer.ok();
  };
  if (!time_.poll_until(is_obeyed, 1min))
    throw error(errors::internal, "{} {} still fails: {}", method, target, answer.body);
}

}  // namespace troupe

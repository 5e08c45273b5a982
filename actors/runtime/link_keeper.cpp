#include "actors/runtime/link_keeper.hpp"

#include <algorithm>
#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

#include "actors/runtime/log.hpp"

namespace troupe {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds tick_period{100};

/// Short while the peer may only be restarting.
milliseconds pause_before_dial(unsigned failures, bool was_refused) {
  if (was_refused || failures > 100)
    return milliseconds{1000};
  return std::min(milliseconds{10} * (failures + 1), milliseconds{100});
}

caf::behavior take_turns(caf::event_based_actor* self) {
  prepare_actor(self);
  return {[](done) {}};  // An actor without a behaviour would quit at once.
}

caf::scheduled_actor* body_of(const caf::actor& handle) {
  return caf::actor_cast<caf::event_based_actor*>(handle);
}

error loss_of(const std::string& node_id, const std::string& why) {
  return {errors::link_lost, "the link to the node [{}] was lost: {}", node_id, why};
}

}  // namespace

link_keeper::link_keeper(const node_context& context, transport& network, link_policy policy,
                         std::shared_ptr<const route_table> routes, peer_table& table)
    : context_(context),
      network_(network),
      policy_(policy),
      routes_(std::move(routes)),
      table_(table),
      actor_(context.system.spawn<caf::hidden>(take_turns)),
      door_(body_of(actor_)) {}

template <class Step>
auto link_keeper::in_turn(Step step) {
  return [door = door_, weak = weak_from_this(), step = std::move(step)](auto... arguments) {
    door.post([weak, step, arguments...]() mutable {
      const auto self = weak.lock();
      if (!self)
        return;
      const std::lock_guard lock{self->turn_};
      if (!self->is_stopped_)
        step(*self, std::move(arguments)...);
    });
  };
}

void link_keeper::after(std::chrono::nanoseconds delay, std::function<void(link_keeper&)> step) {
  run_after(body_of(actor_), delay, in_turn(std::move(step)));
}

template <class Picks>
void link_keeper::end_calls_with(const std::string& node_id, const std::string& why, Picks picks) {
  std::vector<call_id> picked;
  for (const auto& [number, each] : calls_) {
    const std::string& other = each.greeting ? each.greeting->other.node_id : each.dialled;
    if (other == node_id && picks(number, each))
      picked.push_back(number);
  }
  for (const call_id number : picked)
    end_call(number, why);
}

void link_keeper::start(link_end self, std::vector<listener> listeners) {
  in_turn([self = std::move(self), listeners = std::move(listeners)](link_keeper& own) {
    own.self_ = self;
    own.hello_ = make_hello(self, own.policy_);
    own.listeners_ = listeners;
    own.is_started_ = true;
    for (auto& [node_id, peer] : own.wanted_)
      own.dial(peer, {});
  })();
  if (policy_ != link_policy::dial) {
    network_.accept(in_turn([](link_keeper& own, connection_ptr pipe) {
      own.begin_call(++own.last_call_, std::move(pipe), {});
    }));
  }
}

void link_keeper::set_peers(std::vector<link_end> peers) {
  in_turn([](link_keeper& own, std::vector<link_end> given) { own.reconcile(std::move(given)); })(
      std::move(peers));
}

void link_keeper::stop() {
  const std::lock_guard lock{turn_};
  if (std::exchange(is_stopped_, true))
    return;
  for (const auto& [number, each] : calls_) {
    each.link->close();
    if (each.id != 0)
      each.link->fail_requests(loss_of(each.greeting->other.node_id, "this node is stopping"));
  }
  door_.post([body = body_of(actor_)] { body->quit(); });
}

// Dialling.

void link_keeper::reconcile(std::vector<link_end> peers) {
  auto before = std::exchange(wanted_, {});
  for (link_end& end : peers) {
    const std::string node_id = end.node_id;
    auto known = before.extract(node_id);
    if (!known.empty() && known.mapped().end.address == end.address &&
        known.mapped().end.run == end.run) {
      wanted_.insert(std::move(known));
      continue;
    }
    // A link may be ahead of the news of its peer, so only one to what was replaced has to go.
    if (!known.empty()) {
      const link_end& old = known.mapped().end;
      end_calls_with(node_id, "it has restarted or moved", [&](call_id, const call& each) {
        if (each.id == 0)
          return !each.dialled.empty();
        return policy_ == link_policy::dial ||
               (old.run != end.run && each.greeting->other.run == old.run);
      });
    }
    const auto kept = std::ranges::find_if(
        calls_, [&](const auto& entry) { return entry.second.dialled == node_id; });
    wanted_peer& peer = wanted_[node_id];
    peer.end = std::move(end);
    if (kept != calls_.end())
      peer.attempt = kept->first;
    else
      dial(peer, {});
  }
  for (const auto& [node_id, peer] : before)
    end_calls_with(node_id, "it is no longer a peer", [](call_id, const call&) { return true; });
}

bool link_keeper::dials(const link_end& peer) const {
  if (!is_started_ || peer.address.empty())
    return false;
  return policy_ == link_policy::dial ||
         (policy_ == link_policy::mesh && self_.node_id < peer.node_id);
}

link_keeper::wanted_peer* link_keeper::peer_of(const std::string& node_id, call_id attempt) {
  const auto found = wanted_.find(node_id);
  return found != wanted_.end() && found->second.attempt == attempt ? &found->second : nullptr;
}

void link_keeper::dial(wanted_peer& peer, std::chrono::nanoseconds delay) {
  if (!dials(peer.end) || is_stopped_)
    return;
  peer.attempt = ++last_call_;
  auto begin = [node_id = peer.end.node_id, attempt = peer.attempt](link_keeper& own) {
    const wanted_peer* const due = own.peer_of(node_id, attempt);
    if (due == nullptr)
      return;
    own.network_.dial(
        due->end.address,
        own.in_turn([node_id, attempt](link_keeper& later, outcome<connection_ptr> result) {
          later.on_dialled(node_id, attempt, std::move(result));
        }));
  };
  if (delay.count() == 0)
    begin(*this);
  else
    after(delay, std::move(begin));
}

void link_keeper::on_dialled(const std::string& node_id, call_id attempt,
                             outcome<connection_ptr> result) {
  wanted_peer* const peer = peer_of(node_id, attempt);
  if (peer != nullptr && result.ok())
    begin_call(attempt, std::move(result.value()), node_id);
  else if (peer != nullptr)
    redial(*peer, result.failure().reason(), false);
  else if (result.ok())
    result.value()->close();
}

void link_keeper::redial(wanted_peer& peer, const std::string& complaint, bool was_refused) {
  if (std::exchange(peer.last_complaint, complaint) != complaint) {
    log_warning(fmt::format("cannot link to [{}] at {}: {}", peer.end.node_id, peer.end.address,
                            complaint));
  }
  dial(peer, pause_before_dial(peer.failures++, was_refused));
}

// Calls.

void link_keeper::begin_call(call_id number, connection_ptr pipe, std::string dialled) {
  node_link::reports reports{
      in_turn([number](link_keeper& own, link_frame frame) { own.on_greeting(number, frame); }),
      in_turn([number](link_keeper& own, std::string why) { own.end_call(number, why); })};
  call& begun = calls_[number];
  begun.dialled = std::move(dialled);
  begun.link = std::make_shared<node_link>(context_, routes_, std::move(pipe),
                                           begun.dialled.empty() ? 2 : 1, std::move(reports));
  begun.link->listen();
  if (!begun.dialled.empty())
    begun.link->send_hello(hello_);
  if (!std::exchange(is_ticking_, true))
    after(tick_period, &link_keeper::tick);
}

void link_keeper::on_greeting(call_id number, const link_frame& frame) {
  const auto found = calls_.find(number);
  if (found == calls_.end() || !found->second.link->check_pulse())
    return;
  if (!found->second.dialled.empty())
    hear_answerer(number, frame);
  else if (found->second.is_refused)
    end_call(number, "it was refused");
  else if (!found->second.greeting)
    hear_dialler(number, frame);
  else
    make_link(number);
}

void link_keeper::hear_answerer(call_id number, const link_frame& hello) {
  call& own = calls_.at(number);
  auto judged = attempt([&] {
    link_greeting heard = judge_hello(hello, self_, policy_);
    if (policy_ == link_policy::mesh && heard.other.node_id != own.dialled)
      throw error(errors::not_linked, "the node there is [{}]", heard.other.node_id);
    return heard;
  });
  own.is_refused = !judged.ok();
  if (own.is_refused)
    return end_call(number, judged.failure().reason());
  wanted_peer& peer = wanted_.at(own.dialled);
  peer.failures = 0;
  peer.last_complaint.clear();
  own.greeting = std::move(judged.value());
  own.greeting->other.node_id = own.dialled;
  own.greeting->other.address = peer.end.address;
  own.link->send_heartbeat();
  make_link(number);
}

void link_keeper::hear_dialler(call_id number, const link_frame& hello) {
  call& own = calls_.at(number);
  // Even one that is refused gets a hello, from which it can tell its operator why.
  own.link->send_hello(hello_);
  auto judged = attempt([&] { return judge_hello(hello, self_, policy_); });
  own.is_refused = !judged.ok();
  if (own.is_refused) {
    if (const std::string& why = judged.failure().reason();
        std::exchange(last_refusal_, why) != why)
      log_warning(fmt::format("refused a link from a node: {}", why));
    return;
  }
  // A node dials once at a time, so a call of its that is still unconfirmed was given up. Were it
  // confirmed late, it would deliver old messages after new ones.
  if (policy_ == link_policy::mesh) {
    end_calls_with(judged.value().other.node_id, "it has dialled again",
                   [](call_id, const call& each) { return each.id == 0; });
  }
  own.greeting = std::move(judged.value());
}

void link_keeper::make_link(call_id number) {
  const std::string node_id = calls_.at(number).greeting->other.node_id;
  if (policy_ != link_policy::answer) {
    end_calls_with(node_id, "it has dialled again",
                   [number](call_id other, const call&) { return other != number; });
  }
  if (is_stopped_)
    return;
  call& made = calls_.at(number);
  made.id = ++last_link_;
  if (policy_ != link_policy::answer)
    table_.set_link(node_id, made.link);
  log_info(fmt::format("linked to [{}]", node_id));
  tell(made, true);
  made.link->open(made.id);
}

void link_keeper::end_call(call_id number, const std::string& why) {
  const auto entry = calls_.extract(number);
  if (entry.empty())
    return;
  const call& ended = entry.mapped();
  ended.link->close();
  if (ended.id != 0) {
    const std::string& node_id = ended.greeting->other.node_id;
    if (policy_ != link_policy::answer)
      table_.set_link(node_id, nullptr);
    const error loss = loss_of(node_id, why);
    log_warning(loss.reason());
    tell(ended, false);
    ended.link->fail_requests(loss);
  }
  if (wanted_peer* const peer = peer_of(ended.dialled, number); peer != nullptr && ended.id == 0)
    redial(*peer, why, ended.is_refused);
  else if (peer != nullptr)
    dial(*peer, pause_before_dial(0, false));
}

void link_keeper::tell(const call& about, bool is_made) const {
  const link_event event{about.id, about.greeting->other, is_made, about.greeting->version};
  for (const listener& each : listeners_) {
    if (!is_stopped_)
      run_logged([&] { each(event); });
  }
}

void link_keeper::tick() {
  for (const auto& [number, each] : calls_) {
    if (each.link->check_pulse() && each.id != 0)
      each.link->show_life();
  }
  is_ticking_ = !calls_.empty();
  if (is_ticking_)
    after(tick_period, &link_keeper::tick);
}

}  // namespace troupe

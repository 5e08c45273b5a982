#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/link_hello.hpp"
#include "actors/runtime/peer_table.hpp"

namespace troupe {

/// Makes a node's links and notices their ends: dials, greets, beats time and tells the listeners.
/// That all happens in the turns of one actor. Any thread may call.
class link_keeper : public std::enable_shared_from_this<link_keeper> {
public:
  using listener = std::function<void(const link_event&)>;

  link_keeper(const node_context& context, transport& network, link_policy policy,
              std::shared_ptr<const route_table> routes, peer_table& table);

  void start(link_end self, std::vector<listener> listeners);
  void set_peers(std::vector<link_end> peers);
  /// Once this returns, it touches nothing that it was given.
  void stop();

private:
  /// Numbers connections in the order that they were dialled or accepted.
  using call_id = std::uint64_t;

  /// A connection, from its first hello until its end.
  struct call {
    std::shared_ptr<node_link> link;
    /// The peer that was dialled. Empty if the other end dialled.
    std::string dialled;
    bool is_refused = false;
    std::optional<link_greeting> greeting;
    /// 0 until the link is made.
    link_id id = 0;
  };
  struct wanted_peer {
    link_end end;
    /// The dial that is due or under way, or the call that came of it.
    call_id attempt = 0;
    unsigned failures = 0;
    std::string last_complaint;
  };

  /// Makes a callback for any thread, which runs `step(link_keeper&, arguments...)` in a turn.
  template <class Step>
  [[nodiscard]] auto in_turn(Step step);
  void after(std::chrono::nanoseconds delay, std::function<void(link_keeper&)> step);

  void reconcile(std::vector<link_end> peers);
  [[nodiscard]] bool dials(const link_end& peer) const;
  void dial(wanted_peer& peer, std::chrono::nanoseconds delay);
  void on_dialled(const std::string& node_id, call_id attempt, outcome<connection_ptr> result);
  void redial(wanted_peer& peer, const std::string& complaint, bool was_refused);
  [[nodiscard]] wanted_peer* peer_of(const std::string& node_id, call_id attempt);

  void begin_call(call_id number, connection_ptr pipe, std::string dialled);
  void on_greeting(call_id number, const link_frame& frame);
  void hear_answerer(call_id number, const link_frame& hello);
  void hear_dialler(call_id number, const link_frame& hello);
  void make_link(call_id number);
  void end_call(call_id number, const std::string& why);
  /// Ends the calls with a node that `picks(number, call)`.
  template <class Picks>
  void end_calls_with(const std::string& node_id, const std::string& why, Picks picks);
  void tell(const call& about, bool is_made) const;
  void tick();

  const node_context& context_;
  transport& network_;
  link_policy policy_;
  std::shared_ptr<const route_table> routes_;
  peer_table& table_;
  caf::actor actor_;
  actor_door door_;

  /// Held for each turn, so that `stop` can come between them, or from a listener.
  std::recursive_mutex turn_;
  bool is_started_ = false;
  bool is_stopped_ = false;
  bool is_ticking_ = false;
  link_end self_;
  link_frame hello_;
  std::vector<listener> listeners_;
  std::map<std::string, wanted_peer> wanted_;
  std::map<call_id, call> calls_;
  call_id last_call_ = 0;
  link_id last_link_ = 0;
  std::string last_refusal_;
};

}  // namespace troupe

#pragma once

#include <caf/actor_cast.hpp>
#include <caf/actor_control_block.hpp>
#include <caf/message.hpp>
#include <caf/message_id.hpp>
#include <cstddef>
#include <deque>
#include <random>
#include <vector>

#include "engine/base/error.hpp"

namespace troupe {

/// A message to an actor of a node, or that actor's answer.
struct letter {
  template <class T>
  [[nodiscard]] bool holds() const {
    return content.match_elements<T>();
  }
  template <class T>
  [[nodiscard]] const T& as() const {
    return content.get_as<T>(0);
  }

  std::size_t node;
  bool is_answer;
  caf::message content;
};

/// Holds every message to and from the actors behind it until a test says what becomes of it.
class network {
public:
  /// A handle through which `actor` is reached as if it ran on another node.
  template <class Handle>
  [[nodiscard]] Handle place(std::size_t node, const Handle& actor) {
    return caf::actor_cast<Handle>(tap(node, false, caf::actor_cast<caf::strong_actor_ptr>(actor)));
  }

  /// The letters in transit are numbered from the oldest.
  [[nodiscard]] std::size_t in_transit() const noexcept { return transit_.size(); }
  [[nodiscard]] const letter& peek(std::size_t number) const { return transit_.at(number).written; }
  /// Any answer, or the oldest letter to any node: those keep their order, as on a connection.
  [[nodiscard]] std::size_t pick(std::mt19937_64& random) const;

  void deliver(std::size_t number);
  void drop(std::size_t number);
  /// Drops a request or an answer, and gives whoever waits for it an error instead.
  void fail(std::size_t number, const error& failure);

  /// Every letter that was sent, whatever became of it.
  [[nodiscard]] const std::vector<letter>& history() const noexcept { return history_; }
  /// Lets go of the actors that letters refer to.
  void clear();

private:
  class tap_actor;

  struct envelope {
    letter written;
    caf::strong_actor_ptr from;
    caf::strong_actor_ptr to;
    caf::message_id id;
  };

  [[nodiscard]] caf::strong_actor_ptr tap(std::size_t node, bool takes_answers,
                                          caf::strong_actor_ptr receiver);
  [[nodiscard]] envelope take(std::size_t number);

  std::deque<envelope> transit_;
  std::vector<letter> history_;
};

}  // namespace troupe

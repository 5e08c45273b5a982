#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actors/runtime/links.hpp"
#include "actors/runtime/transport.hpp"

namespace troupe {

/// Connections in memory, whose frames move only when a test says so.
class held_network {
public:
  /// One end of a connection, with the frames that are on their way to it.
  struct end : connection {
    void listen(connection_listener given) override { listener = std::move(given); }
    void send(caf::message frame) override {
      if (const auto far = other.lock(); far && !is_closed)
        far->coming.push_back(std::move(frame));
    }
    void close() override { is_closed = true; }

    /// False if nothing has come.
    bool step() {
      if (is_held || is_closed || !listener.on_frame)
        return false;
      if (!coming.empty()) {
        const caf::message frame = std::move(coming.front());
        coming.pop_front();
        listener.on_frame(frame);
      } else if (other.lock()->is_closed) {
        is_closed = true;
        listener.on_closed();
      } else {
        return false;
      }
      return true;
    }

    std::weak_ptr<end> other;
    std::deque<caf::message> coming;
    connection_listener listener;
    bool is_held = false;
    bool is_closed = false;
  };

  class port : public transport {
  public:
    port(held_network& network, std::string name) : network_(network), name_(std::move(name)) {}
    ~port() override { network_.doors_.erase(name_); }

    [[nodiscard]] std::string address() const override { return name_; }
    void accept(std::function<void(connection_ptr)> on_connection) override {
      network_.doors_[name_] = std::move(on_connection);
    }
    void dial(const std::string& address, callback<connection_ptr> next) override {
      next(attempt([&]() -> connection_ptr { return network_.connect(address); }));
    }

  private:
    held_network& network_;
    std::string name_;
  };

  /// Returns the dialler's end.
  std::shared_ptr<end> connect(const std::string& address) {
    ++dials;
    if (!doors_.contains(address))
      throw error{errors::not_linked, "nobody listens there"};
    auto dialler = diallers.emplace_back(std::make_shared<end>());
    const auto answerer = answerers.emplace_back(std::make_shared<end>());
    dialler->other = answerer;
    answerer->other = dialler;
    doors_.at(address)(answerer);
    return dialler;
  }

  /// Moves a frame to each end that is not held. False if there was none.
  bool step() {
    bool has_moved = false;
    for (std::size_t i = 0; i < diallers.size(); ++i) {
      has_moved = diallers[i]->step() || has_moved;
      has_moved = answerers[i]->step() || has_moved;
    }
    return has_moved;
  }

  /// The ends of all connections, oldest first.
  std::vector<std::shared_ptr<end>> diallers;
  std::vector<std::shared_ptr<end>> answerers;
  int dials = 0;

private:
  std::map<std::string, std::function<void(connection_ptr)>> doors_;
};

}  // namespace troupe

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "actors/gateway/rest_api.hpp"

namespace troupe {

/// Serves HTTP/1.1 on the loopback addresses, on the loops of an actor system that
/// `use_event_loops`. Call it from a thread that is none of those loops.
class http_server {
public:
  static constexpr std::size_t default_body_budget = std::size_t{512} << 20;

  /// Binds the port, or any free one for 0. Throws an error that says why it cannot. Clients that
  /// connect before `start` wait.
  http_server(caf::actor_system& system, std::uint16_t port,
              std::size_t body_budget_bytes = default_body_budget);
  /// Closes every connection at once.
  ~http_server();

  [[nodiscard]] std::uint16_t port() const noexcept;

  /// `api` must outlive the server.
  void start(const rest_api& api);
  /// Takes no more requests, and waits up to `patience` for those under way to be answered.
  void drain(std::chrono::milliseconds patience);

private:
  class listener;
  std::shared_ptr<listener> listener_;
};

}  // namespace troupe

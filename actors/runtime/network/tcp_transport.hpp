#pragma once

#include <caf/fwd.hpp>
#include <memory>
#include <optional>
#include <string>

#include "actors/runtime/network/host_port.hpp"
#include "actors/runtime/network/tls.hpp"
#include "actors/runtime/transport.hpp"

namespace troupe {

struct tcp_options {
  /// Port 0 takes a free one. None if it only dials.
  std::optional<host_port> listen_at;
  /// What others dial, as `host` or `host:port`, if that is not where it listens.
  std::string advertised;
  /// Without authorities, it listens and dials only on loopback.
  tls_files tls;
};

/// CAF's remoting over TCP, on the event loops of a system that has `use_event_loops` and
/// `use_remoting`. Binds at once, and throws an error that says why it cannot. Drop it and its
/// connections before the system ends.
[[nodiscard]] std::unique_ptr<transport> make_tcp_transport(caf::actor_system& system,
                                                            const tcp_options& options);

}  // namespace troupe

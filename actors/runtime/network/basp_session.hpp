#pragma once

#include <caf/fwd.hpp>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace troupe {

/// Loads CAF's remoting into `config`, with no thread and no socket of its own.
void use_remoting(caf::actor_system_config& config);

/// One connection's side of BASP, the protocol of CAF's remoting, as bytes in and bytes out.
///
/// CAF would run all connections through one broker, where a peer can address any actor, have
/// messages routed to third nodes, and make it allocate any length. Here each connection has a BASP
/// instance to itself, which is shown only one handshake and then direct messages of bounded size,
/// each of one registered type, and all addressed to `on_frame`.
///
/// Once it is open, one thread may `read` while another uses `write` and `output`.
class basp_session {
public:
  static constexpr std::size_t frame_limit = std::size_t{1} << 20;

  /// The system must `use_remoting`.
  basp_session(caf::actor_system& system, bool is_dialler,
               std::function<void(caf::message)> on_frame);
  ~basp_session();

  /// Whether the handshake is over.
  [[nodiscard]] bool is_open() const noexcept;
  /// Takes bytes up to the end of a header or a payload, and returns how many. Throws if they break
  /// the rules.
  [[nodiscard]] std::size_t read(std::string_view bytes);
  /// Only once it is open.
  void write(const caf::message& frame);
  /// What is to be sent. The caller takes bytes out.
  [[nodiscard]] std::vector<char>& output() noexcept;

private:
  class engine;
  std::unique_ptr<engine> engine_;
};

}  // namespace troupe

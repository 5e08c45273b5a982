#pragma once

#include <deque>
#include <optional>
#include <string>

#include "tests/support/temporary_directory.hpp"
#include "tests/system/real_node.hpp"
#include "tests/system/tcp_relay.hpp"

namespace troupe {

/// One member of etcd, on free ports and with a folder of its own.
class real_etcd {
public:
  /// `scheme` is that of its clients' URL.
  void start(const std::string& scheme = "http", const arguments& options = {});
  /// The same, without waiting until it serves.
  void launch(const std::string& scheme, const arguments& options);
  void kill() { process_.reset(); }
  /// Starts it again with nothing in it.
  void lose_everything();

  [[nodiscard]] const reserved_port& port() const noexcept { return client_port_; }
  [[nodiscard]] const reserved_port& peer_port() const noexcept { return peer_port_; }

private:
  temporary_directory folder_;
  reserved_port client_port_;
  reserved_port peer_port_;
  std::optional<child_process> process_;
};

/// A node whose folder and ports outlast its processes. Other nodes reach it through one relay, and
/// it reaches etcd through another.
struct real_member {
  real_member(std::string given_name, const real_etcd& etcd)
      : name(std::move(given_name)), to_etcd(etcd.port()) {}

  /// The options of `troupe serve`, but for the folder.
  [[nodiscard]] arguments all_options() const;
  /// Returns once it serves, or has exited.
  void start();
  std::string call(std::string_view method, std::string_view target,
                   std::string_view body = {}) const;

  std::string name;
  arguments options;
  std::string etcd_scheme = "http";
  temporary_directory data;
  reserved_port http_port;
  reserved_port transport_port;
  tcp_relay from_nodes{transport_port};
  tcp_relay to_etcd;
  std::string earlier_output;
  std::optional<real_node> process;
};

/// Prints its nodes' logs if its test has failed.
class real_cluster {
public:
  real_cluster() = default;
  ~real_cluster();

  /// Not yet started. They are called `n0`, `n1` and so on.
  real_member& add_member(arguments options = {});
  /// Starts etcd and so many new members, and waits until they have met.
  void start(std::size_t count);
  /// Waits until `asked` has health of at least `status`, with so many nodes. Throws otherwise.
  static void await_health(const real_member& asked, std::string_view status, std::size_t nodes);
  /// Waits until every member is green, with all the others and no shard on the move.
  void await_green() const;

  /// Without TLS, since relays tell diallers apart by their hellos.
  void cut_off(real_member& victim, bool from_etcd_too);
  void heal();

  real_etcd etcd;
  std::deque<real_member> members;
};

}  // namespace troupe

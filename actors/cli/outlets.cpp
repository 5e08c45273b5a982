#include "actors/cli/outlets.hpp"

#include "actors/runtime/network/tcp_transport.hpp"

namespace troupe {
namespace {

/// By default, other clusters dial the host that the node's own cluster does.
std::string advertised_to_remotes(const network_options& network) {
  if (!network.remote_advertised.empty() || network.advertised.empty())
    return network.remote_advertised;
  const std::string host = host_port::parse(network.advertised, 0).host;
  return host.find(':') == std::string::npos ? host : fmt::format("[{}]", host);
}

}  // namespace

real_outlets::real_outlets(caf::actor_system& system, const network_options& network,
                           const etcd_options& etcd) {
  const auto trusting = [&](const std::vector<std::string>& authorities) {
    return tls_files{authorities, network.certificate, network.key};
  };
  const bool is_member = !etcd.endpoints.empty();
  // Whoever gives a certificate must not be left believing that links are encrypted.
  if (!network.certificate.empty() && network.member_authorities.empty() &&
      network.remote_authorities.empty() && network.remote_client_authorities.empty())
    throw error{errors::illegal_argument,
                "a certificate is of no use without an authority, such as --tls-authority"};

  if (is_member) {
    members = make_tcp_transport(system, {host_port{network.host, network.port}, network.advertised,
                                          trusting(network.member_authorities)});
  }
  to_remotes = make_tcp_transport(system, {std::nullopt, {}, trusting(network.remote_authorities)});
  if (network.remote_port) {
    from_remotes = make_tcp_transport(
        system, {host_port{network.host, *network.remote_port}, advertised_to_remotes(network),
                 trusting(network.remote_client_authorities)});
  }
  if (is_member)
    shared_store = make_etcd_store(etcd);
}

}  // namespace troupe

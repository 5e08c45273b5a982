#include "actors/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>

#include "actors/cli/certs.hpp"
#include "actors/cli/node_client.hpp"
#include "actors/cli/serve.hpp"
#include "engine/base/json.hpp"

namespace troupe {
namespace {

struct rebuild_options {
  std::string url = "http://127.0.0.1:9200";
  bool force = false;
};

void describe_cluster(CLI::App& command, serve_options& options, CLI::Option* name) {
  CLI::App& group = *command.add_option_group("In a cluster");
  CLI::Option* const etcd =
      group.add_option("--etcd", options.etcd.endpoints, "The URLs of etcd, with commas between")
          ->delimiter(',')
          ->default_str("")
          ->needs(name);
  network_options& network = options.network;
  group.add_option("--transport-host", network.host, "Where it listens for other nodes");
  group
      .add_option("--transport-port", network.port, "The port for its cluster; 0 takes a free one")
      ->needs(etcd);
  group.add_option("--advertise", network.advertised,
                   "HOST[:PORT] for others to dial, if it differs");
  group.add_option("--zone", options.identity.zone, "Copies of a shard are spread over zones");
  group
      .add_flag_callback(
          "--no-data", [&options] { options.identity.holds_data = false; },
          "Hold no shards, and only coordinate")
      ->needs(etcd);
  group
      .add_option("--etcd-authority", options.etcd.authority_path, "Who signed etcd's certificate")
      ->needs(etcd);
  CLI::Option* const certificate = group.add_option(
      "--etcd-certificate", options.etcd.certificate_path, "The certificate to show etcd");
  CLI::Option* const key = group.add_option("--etcd-key", options.etcd.key_path, "Its key");
  certificate->needs(etcd, key);
  key->needs(certificate);
}

void describe_trust(CLI::App& command, network_options& network) {
  CLI::App& tls =
      *command.add_option_group("TLS between nodes, which any address but loopback needs");
  CLI::Option* const certificate =
      tls.add_option("--tls-certificate", network.certificate, "This node's certificate");
  CLI::Option* const key = tls.add_option("--tls-key", network.key, "Its key")->needs(certificate);
  certificate->needs(key);
  const auto add_authorities = [&](CLI::App& group, const char* flag,
                                   std::vector<std::string>& paths, const char* meaning) {
    return group.add_option(flag, paths, meaning)->default_str("")->needs(certificate);
  };
  add_authorities(tls, "--tls-authority", network.member_authorities,
                  "The authority of this cluster's nodes");

  CLI::App& remote = *command.add_option_group("Other clusters");
  add_authorities(remote, "--remote-authority", network.remote_authorities,
                  "The authorities of clusters that it searches");
  CLI::Option* const port = remote.add_option_function<std::uint16_t>(
      "--remote-port", [&network](std::uint16_t given) { network.remote_port = given; },
      "The port at which other clusters may search it");
  remote
      .add_option("--remote-advertise", network.remote_advertised,
                  "HOST[:PORT] for them to dial, if it differs")
      ->needs(port);
  add_authorities(remote, "--remote-client-authority", network.remote_client_authorities,
                  "The authorities of clusters that may search it")
      ->needs(port);
}

CLI::App& describe_serve(CLI::App& program, serve_options& options) {
  CLI::App& command = *program.add_subcommand("serve", "Run a node until SIGTERM or SIGINT.");
  command.add_option("--data", options.data_path, "The data folder, made if missing")->required();
  command.add_option("--port", options.port, "The HTTP port on loopback; 0 takes a free one");
  CLI::Option* const name = command.add_option("--name", options.identity.name, "The node's name");
  command.add_option("--cluster", options.identity.cluster_name, "The cluster's name");
  command.add_option("--reported-version", options.identity.reported_version,
                     "The Elasticsearch version that clients are told");
  describe_cluster(command, options, name);
  describe_trust(command, options.network);
  return command;
}

CLI::App& describe_certs(CLI::App& program, certs_options& options) {
  CLI::App& command =
      *program.add_subcommand("certs", "Make a cluster's authority and its nodes' certificates.");
  command.add_option("--out", options.folder, "The folder. An authority that is there is used")
      ->required();
  command.add_option("--cluster", options.cluster_name, "The name of a new authority");
  command.add_option("--node", options.nodes, "NAME=HOST[,HOST...], for each node")
      ->default_str("");
  command.add_option("--days", options.days, "How long they are valid")
      ->check(CLI::Range(1, 36500));
  return command;
}

CLI::App& describe_rebuild(CLI::App& program, rebuild_options& options) {
  CLI::App& command =
      *program.add_subcommand("rebuild", "Fill an emptied etcd from the nodes' own copies.");
  command.add_option("--url", options.url, "Any running node of the cluster");
  command.add_flag("--force", options.force, "Go on although some nodes cannot be reached");
  return command;
}

void rebuild(const rebuild_options& options) {
  const node_answer answer = call_node(
      options.url, "POST",
      fmt::format("/_cluster/rebuild_metadata?pretty{}", options.force ? "&force=true" : ""));
  if (answer.status == 200)
    return fmt::print("{}", answer.body);
  auto document = attempt([&] { return json_document{answer.body}; });
  const json_value* const failure = document.ok() ? document.value().root().find("error") : nullptr;
  const json_value* const reason = failure != nullptr ? failure->find("reason") : nullptr;
  throw error(errors::io, "the node answered {}: {}", answer.status,
              reason != nullptr ? reason->text() : std::string_view{answer.body});
}

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App program{"Troupe, a search engine with Elasticsearch's REST API.", "troupe"};
  program.set_version_flag("--version", "troupe " TROUPE_VERSION);
  program.require_subcommand(1);
  program.option_defaults()->always_capture_default();

  serve_options serving;
  certs_options certifying;
  rebuild_options rebuilding;
  const CLI::App& serve_command = describe_serve(program, serving);
  const CLI::App& certs_command = describe_certs(program, certifying);
  describe_rebuild(program, rebuilding);

  CLI11_PARSE(program, argc, argv)
  if (serve_command.parsed())
    return serve(serving);
  const auto result =
      attempt([&] { certs_command.parsed() ? write_certs(certifying) : rebuild(rebuilding); });
  if (!result.ok())
    fmt::print(stderr, "troupe: {}\n", result.failure().reason());
  return result.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace troupe

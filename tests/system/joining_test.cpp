#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "engine/base/json.hpp"
#include "tests/system/real_cluster.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

std::int64_t count_through(const real_member& node, std::string_view target) {
  const json_document answer{node.call("GET", target)};
  return answer.root().find("hits")->find("total")->find("value")->as_integer();
}

/// What `troupe certs` has made for nodes on loopback.
struct certificates {
  certificates() { BOOST_REQUIRE(add({"n0", "n1", "n2", "etcd"}) == 0); }

  int add(const arguments& names) const {
    arguments command{"certs", "--out", folder.path()};
    for (const std::string& name : names)
      command.push_back(fmt::format("--node={}=127.0.0.1,localhost", name));
    return child_process{troupe_command(command)}.end(0);
  }

  [[nodiscard]] std::string path(std::string_view file) const {
    return fmt::format("{}/{}", folder.path(), file);
  }
  [[nodiscard]] std::string authority() const { return path("authority.crt"); }

  /// `use` is `tls` or `etcd`.
  [[nodiscard]] arguments options(const std::string& name, std::string_view use = "tls") const {
    return {fmt::format("--{}-authority={}", use, authority()),
            fmt::format("--{}-certificate={}", use, path(name + ".crt")),
            fmt::format("--{}-key={}", use, path(name + ".key"))};
  }

  temporary_directory folder;
};

arguments operator+(arguments first, const arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

BOOST_FIXTURE_TEST_SUITE(real_nodes, real_cluster)

BOOST_AUTO_TEST_CASE(found_a_cluster_from_a_single_nodes_folder) {
  real_member& founder = add_member();
  {
    real_node single{founder.data.path()};
    single.call("PUT", "/old", R"({"settings":{"number_of_shards":2,"number_of_replicas":1}})");
    for (int i = 0; i < 20; ++i)
      single.call("PUT", fmt::format("/old/_doc/{}", i), R"({"text":"from before"})");
    BOOST_TEST(single.end(SIGTERM) == 0);
  }
  etcd.start();
  founder.start();
  add_member().start();
  add_member({"--no-data"}).start();
  await_green();

  founder.process->end(SIGKILL);
  BOOST_TEST(count_through(members[2], "/old/_search") == 20);
}

BOOST_AUTO_TEST_CASE(keep_another_clusters_folder_out) {
  start(1);
  real_member& stranger = add_member();
  real_node{stranger.data.path()}.call("PUT", "/own/_doc/1", "{}");
  stranger.start();
  BOOST_TEST(!stranger.process->is_serving());
  BOOST_TEST(stranger.process->end(0) == 1);
  real_node{stranger.data.path()}.call("GET", "/own/_doc/1");
}

BOOST_AUTO_TEST_CASE(stop_on_sigterm_while_they_wait_for_etcd) {
  const real_member& waiting = add_member();
  child_process process{
      troupe_command(arguments{"serve", "--data", waiting.data.path()} + waiting.all_options())};
  BOOST_TEST_REQUIRE(process.await_output("reach this one"), process.output());
  BOOST_TEST(process.end(SIGTERM) == 0, process.output());
}

BOOST_AUTO_TEST_CASE(carry_a_document_that_is_larger_than_a_links_window) {
  start(2);
  members[0].call("PUT", "/large", R"({"mappings":{"dynamic":false}})");
  await_green();
  const std::string source = fmt::format(R"({{"text":"{}"}})", std::string(12 << 20, 'x'));
  for (const real_member& writer : members)
    writer.call("PUT", "/large/_doc/" + writer.name, source);
  for (const real_member& holder : members) {
    const std::string target = "/large/_source/n1?preference=_only_nodes:" + holder.name;
    BOOST_TEST((members[0].call("GET", target) == source));
  }
}

BOOST_AUTO_TEST_CASE(link_under_tls_and_refuse_another_authority) {
  const certificates ours;
  const certificates theirs;
  etcd.start("https",
             {"--client-cert-auth", "--trusted-ca-file=" + ours.authority(),
              "--cert-file=" + ours.path("etcd.crt"), "--key-file=" + ours.path("etcd.key")});
  const auto join = [&](const std::string& name, const certificates& signer) -> real_member& {
    real_member& added = add_member(signer.options(name) + ours.options(name, "etcd"));
    added.etcd_scheme = "https";
    added.start();
    return added;
  };
  join("n0", ours);
  join("n1", ours);
  members[0].call("PUT", "/secret/_doc/1?refresh", "{}");
  await_green();
  BOOST_TEST(count_through(members[1], "/secret/_search?preference=_only_nodes:n0") == 1);

  // Whichever of two nodes dials says why.
  const real_member& stranger = join("n2", theirs);
  BOOST_TEST(eventually([&] {
    const std::string logs = members[0].process->output() + stranger.process->output();
    return logs.find("its certificate is refused") != std::string::npos;
  }));
  BOOST_TEST(stranger.process->output().find("linked to") == std::string::npos);
  members[1].call("PUT", "/secret/_doc/2", "{}");
}

BOOST_AUTO_TEST_CASE(search_another_cluster_only_if_it_trusts_them) {
  const certificates far_side;
  const certificates near_side;
  const certificates strangers;
  const reserved_port remote_port;
  const temporary_directory data;
  const real_node far{
      data.path() + "/far",
      far_side.options("n0") + arguments{"--port=0", "--cluster=far",
                                         "--remote-port=" + remote_port.text(),
                                         "--remote-client-authority=" + near_side.authority()}};
  far.call("PUT", "/books/_doc/1?refresh", R"({"title":"far away"})");

  const auto search_from = [&](const certificates& signer) {
    const temporary_directory own;
    const real_node near{
        own.path(),
        signer.options("n0") + arguments{"--port=0", "--remote-authority=" + far_side.authority()}};
    near.call("PUT", "/_cluster/settings",
              fmt::format(R"({{"persistent":{{"cluster.remote.far.seeds":["{}"],
                "cluster.remote.far.skip_unavailable":false}}}})",
                          remote_port.address()));
    return near.try_call("GET", "/far:books/_search").value();
  };
  const http_answer trusted = search_from(near_side);
  BOOST_TEST(trusted.body.find("far away") != std::string::npos, trusted.body);
  BOOST_TEST(search_from(strangers).status >= 500);
  BOOST_TEST(far.await_output("refused a connection"));
}

BOOST_AUTO_TEST_CASE(need_tls_on_any_address_but_loopback) {
  real_member& exposed = add_member({"--transport-host=0.0.0.0"});
  exposed.start();
  BOOST_TEST(exposed.process->end(0) == 1);
  BOOST_TEST(exposed.process->output().find("need TLS") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(certs_keeps_keys_private_and_replaces_nothing) {
  const certificates made;
  const auto content = [&](std::string_view file) {
    std::ifstream in{made.path(file)};
    return std::string{std::istreambuf_iterator<char>{in}, {}};
  };
  const std::string before = content("authority.key") + content("n0.key");
  for (const char* key : {"authority.key", "n0.key"}) {
    BOOST_TEST((fs::status(made.path(key)).permissions() ==
                (fs::perms::owner_read | fs::perms::owner_write)));
  }
  BOOST_TEST(made.add({"n3", "n0"}) == 1);
  BOOST_TEST(!fs::exists(made.path("n3.key")));
  BOOST_TEST(made.add({"n3"}) == 0);
  BOOST_TEST(content("authority.key") + content("n0.key") == before);
}

}  // namespace
}  // namespace troupe

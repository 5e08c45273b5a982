#include "tests/system/real_cluster.hpp"

#include <fmt/core.h>

#include <boost/test/results_collector.hpp>
#include <boost/test/unit_test.hpp>
#include <exception>
#include <stdexcept>

namespace troupe {

void real_etcd::launch(const std::string& scheme, const arguments& options) {
  const std::string client_url = fmt::format("{}://{}", scheme, client_port_.address());
  const std::string peer_url = "http://" + peer_port_.address();
  arguments command{"etcd",
                    "--data-dir=" + folder_.path() + "/etcd",
                    "--listen-client-urls=" + client_url,
                    "--advertise-client-urls=" + client_url,
                    "--listen-peer-urls=" + peer_url,
                    "--initial-advertise-peer-urls=" + peer_url,
                    "--initial-cluster=default=" + peer_url,
                    "--heartbeat-interval=20",
                    "--election-timeout=200"};
  command.insert(command.end(), options.begin(), options.end());
  process_.emplace(command);
}

void real_etcd::start(const std::string& scheme, const arguments& options) {
  launch(scheme, options);
  if (!process_->await_output("client requests on " + client_port_.address()))
    throw std::runtime_error{"etcd, of the package etcd-server, did not start:\n" +
                             process_->output()};
}

void real_etcd::lose_everything() {
  kill();
  std::filesystem::remove_all(folder_.path() + "/etcd");
  start();
}

arguments real_member::all_options() const {
  arguments all{"--name=" + name, "--port=" + http_port.text(),
                "--transport-port=" + transport_port.text(), "--advertise=" + from_nodes.address(),
                fmt::format("--etcd={}://{}", etcd_scheme, to_etcd.address())};
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

void real_member::start() {
  if (process)
    earlier_output += process->output();
  process.emplace(data.path(), all_options());
}

std::string real_member::call(std::string_view method, std::string_view target,
                              std::string_view body) const {
  return call_http(http_port.number(), method, target, body);
}

real_cluster::~real_cluster() {
  namespace test = boost::unit_test;
  const test::test_unit_id current = test::framework::current_test_case().p_id;
  if (std::uncaught_exceptions() == 0 &&
      test::results_collector.results(current).p_assertions_failed == 0)
    return;
  for (const real_member& each : members) {
    fmt::print("--- The log of {}\n{}{}", each.name, each.earlier_output,
               each.process ? each.process->output() : "");
  }
}

real_member& real_cluster::add_member(arguments options) {
  real_member& added = members.emplace_back(fmt::format("n{}", members.size()), etcd);
  added.options = std::move(options);
  return added;
}

void real_cluster::start(std::size_t count) {
  etcd.start();
  for (std::size_t i = 0; i < count; ++i)
    add_member().start();
  await_green();
}

void real_cluster::await_health(const real_member& asked, std::string_view status,
                                std::size_t nodes) {
  asked.call("GET", fmt::format("/_cluster/health?wait_for_status={}&wait_for_nodes={}&timeout=60s"
                                "&wait_for_no_relocating_shards={}",
                                status, nodes, status == "green"));
}

void real_cluster::await_green() const {
  for (const real_member& each : members)
    await_health(each, "green", members.size());
}

void real_cluster::cut_off(real_member& victim, bool from_etcd_too) {
  for (real_member& each : members)
    each.from_nodes.hold(&each == &victim ? "" : victim.from_nodes.address());
  if (from_etcd_too)
    victim.to_etcd.hold();
}

void real_cluster::heal() {
  for (real_member& each : members) {
    each.from_nodes.release();
    each.to_etcd.release();
  }
}

}  // namespace troupe

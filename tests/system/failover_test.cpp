#include <fmt/core.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <csignal>

#include "tests/system/steady_load.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// Times depend on the machine, so they fail a test only under `system_tests -- --enforce-stalls`.
bool enforces_stalls() {
  const auto& program = boost::unit_test::framework::master_test_suite();
  return std::count(program.argv, program.argv + program.argc,
                    std::string_view{"--enforce-stalls"}) != 0;
}

struct three_nodes : real_cluster {
  three_nodes() { start(3); }
};

struct loaded_cluster : three_nodes {
  ~loaded_cluster() {
    // After a failure, this frees the clients that wait for a frozen node.
    for (const real_member& each : members)
      each.process->signal(SIGKILL);
  }

  /// Waits until the others have given `victim` up and go on, and then until it is back.
  template <class Strike, class Mend>
  void survive(real_member& victim, std::string_view fault, std::chrono::milliseconds budget,
               Strike strike, Mend mend) {
    BOOST_TEST_INFO_SCOPE(fault << ' ' << victim.name);
    const real_member& witness = &victim == &members[0] ? members[1] : members[0];
    load.await_progress();
    load.excuse(victim);
    load.take_longest_stall();
    strike();
    await_health(witness, "yellow", 2);
    load.await_progress();
    const auto stall = load.take_longest_stall();

    mend();
    await_health(witness, "green", 3);
    await_green();
    load.excuse_nobody();
    load.await_progress();
    const auto stall_on_return = load.take_longest_stall();
    fmt::print("{} {}: the longest write took {} ms, and {} ms when it came back\n", fault,
               victim.name, stall.count(), stall_on_return.count());
    if (enforces_stalls())
      BOOST_TEST(std::max(stall, stall_on_return).count() <= budget.count());
  }

  steady_load load{*this};
};

BOOST_FIXTURE_TEST_SUITE(a_cluster_under_load, loaded_cluster)

BOOST_AUTO_TEST_CASE(loses_nothing_when_each_node_in_turn_is_killed) {
  for (real_member& victim : members) {
    survive(
        victim, "killed", 500ms, [&] { victim.process->end(SIGKILL); }, [&] { victim.start(); });
  }
  load.verify();
}

BOOST_AUTO_TEST_CASE(loses_nothing_when_each_node_in_turn_is_frozen) {
  for (real_member& victim : members) {
    survive(
        victim, "froze", 3s, [&] { victim.process->signal(SIGSTOP); },
        [&] { victim.process->signal(SIGCONT); });
  }
  load.verify();
}

BOOST_AUTO_TEST_CASE(loses_nothing_when_each_node_in_turn_is_cut_off) {
  for (real_member& victim : members) {
    survive(
        victim, "cut off", 3s, [&] { cut_off(victim, true); }, [&] { heal(); });
  }
  survive(
      members[0], "cut off, but not from etcd,", 3s, [&] { cut_off(members[0], false); },
      [&] { heal(); });
  load.verify();
}

BOOST_AUTO_TEST_CASE(loses_nothing_in_a_rolling_restart) {
  for (real_member& victim : members) {
    survive(
        victim, "stopped", 500ms, [&] { BOOST_TEST(victim.process->end(SIGTERM) == 0); },
        [&] { victim.start(); });
  }
  load.verify();
}

BOOST_AUTO_TEST_CASE(goes_on_without_etcd_but_changes_no_metadata) {
  etcd.kill();
  load.await_progress();
  const auto refused = members[1].process->try_call("PUT", "/new?master_timeout=1s");
  BOOST_TEST(refused.value().status == 503, refused->body);
  load.await_progress();

  etcd.start();
  BOOST_TEST(eventually(
      [&] { return members[1].process->try_call("PUT", "/newer").value().status == 200; }));
  load.await_progress();
  load.verify();
}

BOOST_AUTO_TEST_CASE(goes_on_with_an_emptied_etcd_which_one_command_rebuilds) {
  load.await_progress();
  etcd.lose_everything();
  load.await_progress();
  std::string output;
  // A node refuses until it has found etcd again, and seen that it is empty.
  const bool is_rebuilt = eventually([&] {
    child_process command{
        troupe_command({"rebuild", "--url", "http://" + members[2].http_port.address()})};
    const int status = command.end(0);
    output = command.output();
    return status == 0;
  });
  BOOST_TEST_REQUIRE(is_rebuilt, output);

  members[0].call("PUT", "/new");
  survive(
      members[0], "after a rebuild, killed", 500ms, [&] { members[0].process->end(SIGKILL); },
      [&] { members[0].start(); });
  load.verify();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

#include <fmt/format.h>

#include <boost/test/unit_test.hpp>
#include <set>

#include "actors/cluster/node_selectors.hpp"
#include "actors/cluster/remote_clusters.hpp"
#include "actors/search/copy_chooser.hpp"
#include "actors/search/node_pace.hpp"
#include "actors/search/planning.hpp"
#include "actors/search/remote/locating.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

/// The nodes `a` to `d`, as seen from `b`. The one shard of `w` has its primary on `a` and replicas
/// on `b` and `c`.
struct four_nodes : stepped_system {
  four_nodes() {
    for (const std::string id : {"a", "b", "c", "d"}) {
      member node;
      node.id = id;
      node.run = 1;
      node.name = "node-" + id;
      node.zone = id < "c" ? "east" : "west";
      node.transport_address = id == "d" ? "[::1]:9300" : "10.0.0.1:9300";
      node.remote_address = id == "a" ? "" : id + ":9443";
      node.holds_data = id != "d";
      state.put(std::make_shared<const member>(std::move(node)));
    }
    state.set_origin({.self = {"b", 1}, .is_clustered = true});
    state.set_allocation({{"c", 1}, {}});
    index_state index;
    index.uuid = index.name = "w";
    state.put(std::make_shared<const index_state>(std::move(index)));
    placed.primary_term = 1;
    placed.primary = "a";
    for (const char* id : {"a", "b", "c"})
      placed.copies.push_back({id, 1, copy_state::in_sync, {1, 0}});
  }

  search_scope locate(std::string_view preference = "") {
    state.put(std::make_shared<const index_placement>(
        index_placement{"w", {std::make_shared<const shard_placement>(placed)}}));
    const read_preference parsed = read_preference::parse(preference);
    search_scope scope = locate_shards(state, {"w", {}, "", parsed});
    for (search_scope::node& node : scope.nodes)
      node.is_linked = node.id != unlinked;
    chooser.arrange(scope, parsed);
    return scope;
  }

  /// The copies in the order that six searches in a row would try them. Equal orders show once.
  std::string orders(std::string_view preference = "") {
    std::set<std::string> seen;
    for (int search = 0; search < 6; ++search) {
      const search_scope scope = locate(preference);
      std::string order;
      for (const std::uint32_t node : scope.shards.at(0).copies)
        order += scope.nodes[node].id;
      seen.insert(order);
    }
    return fmt::format("{}", fmt::join(seen, " "));
  }

  node_pace& pace_of(std::size_t place) { return *locate().nodes.at(place).pace; }

  std::string selected(std::string_view selectors) const {
    std::string ids;
    for (const member_ptr& node : select_nodes(state, selectors))
      ids += node->id;
    return ids;
  }

  cluster_state state;
  shard_placement placed;
  std::string unlinked;
  copy_chooser chooser{context};
};

BOOST_FIXTURE_TEST_SUITE(choosing, four_nodes)

BOOST_AUTO_TEST_CASE(selectors_name_nodes_by_id_name_host_zone_and_role) {
  BOOST_TEST(selected("") == "abcd");
  BOOST_TEST(selected("_master,_local") == "bc");
  BOOST_TEST(selected("d,node-a,nobody") == "ad");
  BOOST_TEST(selected("10.0.*") == "abc");
  BOOST_TEST(selected("::1") == "d");
  BOOST_TEST(selected("zone:w*") == "cd");
  BOOST_TEST(selected("data:true") == "abc");
  BOOST_TEST(selected("_all,data:false") == "d");
}

BOOST_AUTO_TEST_CASE(active_copies_take_turns_and_an_unlinked_one_comes_last) {
  BOOST_TEST(orders() == "abc bca cab");
  unlinked = "a";
  BOOST_TEST(orders() == "bca cba");
  BOOST_TEST(orders("_primary_first") == "bca cba");
  placed.copies[1].state = copy_state::recovering;
  BOOST_TEST(orders() == "ca");
}

BOOST_AUTO_TEST_CASE(a_preference_favours_some_copies_or_rules_out_the_others) {
  BOOST_TEST(orders("_local") == "bac");
  BOOST_TEST(orders("_only_local") == "b");
  BOOST_TEST(orders("_prefer_nodes:node-c,a") == "acb cab");
  BOOST_TEST(orders("_shards:0|_only_nodes:zone:east") == "ab ba");
  BOOST_TEST(orders("_primary") == "a");
  BOOST_TEST(orders("_primary_first") == "abc");
  BOOST_TEST(orders("_replica") == "bc cb");
  BOOST_TEST(orders("_replica_first") == "bca cba");
  BOOST_TEST(locate("_shards:1").shards.empty());
  BOOST_TEST(locate("_only_nodes:d").shards.at(0).absence->cause.status() == 400);
  for (const char* wrong : {"_only_nodes:nobody", "_prefer_nodes", "_near", "_shards:x"})
    BOOST_CHECK_THROW(locate(wrong), error);
}

BOOST_AUTO_TEST_CASE(a_custom_preference_keeps_to_one_copy_even_if_it_is_slow) {
  std::set<std::string> all;
  for (int user = 0; user < 20; ++user)
    all.insert(orders(std::to_string(user)));
  BOOST_TEST(fmt::format("{}", fmt::join(all, ",")) == "abc,bca,cab");
  const std::string before = orders("ann");
  pace_of(static_cast<std::size_t>(before[0] - 'a')).note_request(context.now());
  advance(1s);
  BOOST_TEST(orders("ann") == before);
}

BOOST_AUTO_TEST_CASE(a_much_slower_node_is_passed_over_until_that_is_forgotten) {
  const auto asked = context.now();
  advance(10ms);
  pace_of(1).note_answer(asked, context.now());
  BOOST_TEST(orders() == "abc bca cab");
  advance(1s);
  pace_of(0).note_answer(asked, context.now());
  BOOST_TEST(orders() == "bca cba");
  advance(3s);
  BOOST_TEST(orders() == "abc bca cab");
}

BOOST_AUTO_TEST_CASE(a_node_that_answers_nothing_is_soon_passed_over_but_not_for_ever) {
  pace_of(2).note_request(context.now());
  advance(30ms);
  BOOST_TEST(orders() == "abc bac");
  advance(2s);
  BOOST_TEST(orders() == "abc bca cab");
}

BOOST_AUTO_TEST_CASE(a_shard_without_a_copy_says_why_and_whether_one_is_coming) {
  placed.copies.resize(1);
  placed.copies[0].started = {};
  BOOST_TEST(locate().shards.at(0).absence->is_opening);
  state.set_allocation({{"c", 1}, {{"a", 1}}});
  BOOST_TEST(!locate().shards.at(0).absence->is_opening);
  placed.copies[0].failure = "the disk is gone";
  BOOST_TEST(locate().shards.at(0).absence->cause.reason() ==
             "shard [w][0] has failed: the disk is gone");
}

BOOST_AUTO_TEST_CASE(another_cluster_is_told_only_of_copies_that_it_can_reach) {
  locate();
  const auto told = [this](std::string_view preference) {
    const auto answer = answer_locate(state, *locate_request("w", {}, "", preference));
    check_located(*answer);
    return read_located(*answer, "far");
  };
  const search_scope scope = told("_prefer_nodes:a,c");
  BOOST_TEST(scope.indices.at(0).name == "far:w");
  BOOST_TEST(scope.shards.at(0).copies.size() == 2);
  BOOST_TEST(scope.shards[0].preferred == 1);
  BOOST_TEST(scope.nodes.at(scope.shards[0].copies[0]).id == "c");
  BOOST_TEST(told("_primary").shards.at(0).absence->cause.reason() ==
             "shard [w][0] has no copy on a node that listens for other clusters");
}

BOOST_AUTO_TEST_CASE(an_expression_is_split_among_the_clusters_that_it_names) {
  const auto split = [](std::string_view expression) {
    auto parts = attempt([&] {
      return split_by_cluster(expression, {{"east", {"e:1"}}, {"west", {"w:1"}}});
    });
    if (!parts.ok())
      return std::to_string(parts.failure().status());
    std::string text;
    for (const cluster_part& part : parts.value())
      text += fmt::format("{}({})", part.cluster, part.indices);
    return text;
  };
  BOOST_TEST(split("west:a,b,*:c*,east:-cd") == "(b)east(c*,-cd)west(a,c*)");
  BOOST_TEST(split("*:a,-e*:*") == "west(a)");
  BOOST_TEST(split("north*:a") == "");
  BOOST_TEST(split("north:a") == "404");
  for (const char* wrong : {"east:", "*:a,-east:a", "east:a,-west:*", "east:a,-east:*"})
    BOOST_TEST(split(wrong) == "400", wrong);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

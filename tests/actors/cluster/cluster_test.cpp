#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <set>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/cluster_service.hpp"
#include "actors/cluster/resolve.hpp"
#include "actors/protocol/metadata.hpp"
#include "actors/runtime/actor.hpp"
#include "actors/runtime/links.hpp"
#include "engine/mapping/mapping.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using change = schema::MetadataChange::Builder;
using changed = message<schema::MetadataChanged>;

/// The error's type, or "ok".
template <class Work>
std::string verdict(Work work) {
  const auto result = attempt(work);
  return result.ok() ? "ok" : result.failure().type();
}

BOOST_AUTO_TEST_SUITE(routing)

shard_routing with_shards(std::uint32_t shards, std::uint32_t partition_size = 1) {
  return {shards, shard_routing::default_routing_shards(shards), partition_size};
}

BOOST_AUTO_TEST_CASE(ids_hash_and_land_as_in_elasticsearch) {
  BOOST_TEST(static_cast<std::uint32_t>(routing_hash("1")) == 0xf879cc33);
  BOOST_TEST(static_cast<std::uint32_t>(routing_hash("hello")) == 0xd7c31989);
  BOOST_TEST(static_cast<std::uint32_t>(routing_hash("é😀")) == 0x87879168);
  BOOST_TEST(with_shards(5).shard_of("1", "") == 4U);
  BOOST_TEST(with_shards(3).shard_of("other", "hello") == 2U);
  BOOST_TEST(with_shards(5).shard_of("é😀", "") == 3U);
  for (const auto& [shards, hashes] : {std::pair{1U, 1024U}, {3U, 768U}, {5U, 640U}, {600U, 1200U}})
    BOOST_TEST(shard_routing::default_routing_shards(shards) == hashes);
}

BOOST_AUTO_TEST_CASE(a_routed_search_reaches_every_shard_that_a_routed_document_can) {
  std::mt19937 random{7};
  for (int round = 0; round < 200; ++round) {
    const shard_routing layout = with_shards(1 + random() % 40, 1 + random() % 60);
    const std::vector routings{std::to_string(random())};
    const auto searched = layout.shards_of(routings);
    for (int id = 0; id < 30; ++id)
      BOOST_REQUIRE(
          std::ranges::binary_search(searched, layout.shard_of(std::to_string(id), routings[0])));
  }
}

BOOST_AUTO_TEST_SUITE_END()

void as_creation(change request) {
  request.setCreateIndex();
}

/// A cluster service over a shard host that does what the test says.
struct cluster_fixture : stepped_system {
  cluster_fixture() { start().value(); }
  ~cluster_fixture() { stop(); }

  outcome<done> start() { return begin_start().result(); }

  awaited<done> begin_start() {
    cluster.emplace(context, "troupe", member{}, nullptr, peers.emplace(context, nullptr));
    const auto host =
        system.spawn([this](shard_host_actor::pointer self) -> shard_host_actor::behavior_type {
          return {on_request<apply_state, done>(self,
                                                [this](const apply_state& asked, const auto& out) {
                                                  ++states_applied;
                                                  if (opens_shards)
                                                    open_shards(*asked.state);
                                                  on_apply(out);
                                                }),
                  on_request<close_all_shards, done>(
                      self, [](const auto& /*asked*/, const auto& out) { out.deliver({}); })};
        });
    awaited<done> started;
    cluster->start({host}, started.next());
    settle();
    return started;
  }

  void stop() {
    complete<done>([&](auto next) { cluster->stop(next); });
    peers->stop();
    settle();
  }

  /// Reports each primary that has been granted a new tenure.
  void open_shards(const cluster_state& state) {
    for (const index_ptr& each : state.indices()) {
      const tenure now = state.tenure_of(*each, state.own_id());
      for (std::uint32_t number = 0; number < each->routing.shards; ++number) {
        const shard_placement& placement = state.placement(each->uuid, number);
        if (placement.granted != now ||
            !opened.emplace(each->uuid, number, now.run, now.opening).second)
          continue;
        cluster->report({failure.empty() ? copy_report::kind::started : copy_report::kind::failed,
                         each->uuid, number, placement.primary_term, placement.primary,
                         placement.copy_on(placement.primary)->assignment, now, failure},
                        [](const outcome<done>& /*result*/) {});
      }
    }
  }

  awaited<changed> begin(const std::string& target, const std::string& body,
                         const std::function<void(change)>& choose) {
    message_builder<schema::MetadataChange> request;
    request->setTarget(target);
    request->setBody(body);
    request->initOptions().setExpandOpen(true);
    choose(*request);
    awaited<changed> answer;
    cluster->change(std::move(request).finish(), answer.next());
    settle();
    return answer;
  }

  std::string run(const std::string& target, const std::string& body,
                  const std::function<void(change)>& choose) {
    return verdict([&] { begin(target, body, choose).result().value(); });
  }
  std::string create(const std::string& name, const std::string& body = "") {
    return run(name, body, as_creation);
  }
  std::string put_settings(const std::string& name, const std::string& body) {
    return run(name, body, [](change request) { request.initPutSettings(); });
  }
  std::string cluster_settings(const std::string& body) {
    return run("", body, [](change request) { request.setPutClusterSettings(); });
  }
  std::string aliases(const std::string& actions) {
    return run("", R"({"actions":[)" + actions + "]}",
               [](change request) { request.setUpdateAliases(); });
  }
  std::string close(const std::string& name) {
    return run(name, "", [](change request) { request.setCloseIndices(); });
  }
  std::string remove(const std::string& name) {
    return run(name, "", [](change request) { request.setDeleteIndices(); });
  }
  std::string auto_create(const std::string& name) {
    return verdict([&] {
      complete<done>([&](auto next) { cluster->auto_create_index(name, next); }).value();
    });
  }

  [[nodiscard]] index_ptr index(std::string_view name) const {
    return cluster->state()->find(name);
  }

  /// The names with spaces between them, or the error's type.
  [[nodiscard]] std::string names(std::string_view expression, resolve_options options = {}) const {
    std::vector<std::string> found;
    const std::string result = verdict([&] {
      for (const auto& each : resolve_indices(*cluster->state(), expression, options))
        found.push_back(each.index->name);
    });
    return result == "ok" ? fmt::format("{}", fmt::join(found, " ")) : result;
  }

  std::function<void(const reply<done>&)> on_apply = [](const reply<done>& out) {
    out.deliver({});
  };
  bool opens_shards = true;
  /// Why shards cannot be opened, if they cannot.
  std::string failure;
  std::set<std::tuple<std::string, std::uint32_t, std::uint64_t, std::uint64_t>> opened;
  std::size_t states_applied = 0;
  std::optional<links> peers;
  std::optional<cluster_service> cluster;
};

BOOST_FIXTURE_TEST_SUITE(metadata, cluster_fixture)

BOOST_AUTO_TEST_CASE(all_but_transient_settings_survives_a_power_cut) {
  BOOST_TEST(create("a", R"({"settings":{"number_of_shards":3,"query.default_field":["x","y"]},
    "mappings":{"properties":{"x":{"type":"long"}}},
    "aliases":{"b":{"filter":{"term":{"x":1}},"routing":"r","is_write_index":false}}})") == "ok");
  BOOST_TEST(close("a") == "ok");
  BOOST_TEST(cluster_settings(R"({"persistent":{"cluster.metadata.a":"1"},
                                  "transient":{"cluster.metadata.b":"2"}})") == "ok");
  const state_ptr before = cluster->state();
  stop();
  storage.sync("/");
  storage.restart();
  start().value();

  const index_state& was = *before->find("a");
  BOOST_TEST(index("a")->uuid == was.uuid);
  BOOST_TEST(index("a")->closed);
  BOOST_TEST(index("a")->routing.shards == 3U);
  BOOST_TEST((index("a")->settings == was.settings));
  BOOST_TEST((index("a")->aliases == was.aliases));
  BOOST_TEST(index("a")->mapping->json() == was.mapping->json());
  BOOST_TEST(cluster->state()->own_id() == before->own_id());
  BOOST_TEST(cluster->state()->origin().self.run != before->origin().self.run);
  BOOST_TEST(cluster->state()->globals().cluster_uuid == before->globals().cluster_uuid);
  BOOST_TEST((cluster->state()->globals().settings == before->globals().persistent));
}

BOOST_AUTO_TEST_CASE(a_node_whose_metadata_is_lost_refuses_to_start_over_its_shards) {
  stop();
  storage.remove("/data/metadata");
  storage.create_directory("/data/indices");
  storage.create_directory("/data/indices/some-uuid");
  BOOST_TEST(start().failure().is(errors::corrupt_index));
}

BOOST_AUTO_TEST_CASE(a_slow_host_holds_up_answers_but_neither_states_nor_reports) {
  std::vector<reply<done>> held;
  on_apply = [&](const reply<done>& out) { held.push_back(out); };
  const auto first = begin("a", "", as_creation);
  const auto second = begin("b", "", as_creation);
  const state_ptr state = cluster->state();
  BOOST_TEST(state->is_active(*index("b"), state->placement(index("b")->uuid, 0).copies.at(0)));
  held.back().deliver({});
  settle();
  BOOST_TEST((!first.ready() && !second.ready()));
  for (const reply<done>& each : held)
    each.deliver({});
  settle();
  BOOST_TEST((first.result().value()->getIsApplied() && second.result().value()->getIsApplied()));

  const auto unheeded = begin("a", "", [](change request) { request.setDeleteIndices(); });
  advance(31s);
  BOOST_TEST((!unheeded.result().value()->getIsApplied() && !index("a")));
}

BOOST_AUTO_TEST_CASE(an_index_whose_shard_cannot_open_exists_and_the_answer_says_so) {
  failure = "no space";
  BOOST_TEST(!begin("a", "", as_creation).result().value()->getShardsStarted());
  BOOST_TEST(index("a"));
}

BOOST_AUTO_TEST_CASE(a_creation_waits_for_the_copies_it_asks_for_until_its_timeout) {
  const auto asking_for = [](std::uint32_t count) {
    return [count](change request) {
      request.setCreateIndex();
      request.setWaitMillis(5000);
      request.getActiveShards().setCount(count);
    };
  };
  BOOST_TEST(!begin("has-no-room", "", asking_for(2)).result().value()->getShardsStarted());
  opens_shards = false;
  BOOST_TEST(begin("none", "", asking_for(0)).result().value()->getShardsStarted());
  const auto late = begin("late", "", asking_for(1));
  advance(4s);
  const auto in_time = begin("in-time", "", asking_for(1));
  BOOST_TEST((!late.ready() && !in_time.ready()));
  advance(2s);
  open_shards(*cluster->state());
  settle();
  BOOST_TEST(!late.result().value()->getShardsStarted());
  BOOST_TEST(in_time.result().value()->getShardsStarted());
}

BOOST_AUTO_TEST_CASE(a_start_ends_once_the_primaries_are_open_and_takes_few_states_and_no_writes) {
  create("a", R"({"settings":{"number_of_shards":1000,"number_of_replicas":0}})");
  stop();
  const auto files = storage.list("/data/metadata");
  opens_shards = false;
  states_applied = 0;
  const auto started = begin_start();
  BOOST_TEST(!started.ready());
  opens_shards = true;
  open_shards(*cluster->state());
  settle();
  BOOST_TEST(started.result().ok());
  BOOST_TEST(cluster->state()->placement(index("a")->uuid, 999).primary_term == 1);
  BOOST_TEST(states_applied < 30U);
  BOOST_TEST(storage.list("/data/metadata") == files);

  stop();
  failure = "damaged";
  BOOST_TEST(start().ok());
}

BOOST_AUTO_TEST_CASE(reopening_begins_a_tenure_and_deleting_is_remembered) {
  create("a");
  const std::string uuid = index("a")->uuid;
  close("a");
  BOOST_TEST(run("a", "", [](change request) { request.setOpenIndices(); }) == "ok");
  BOOST_TEST(index("a")->times_opened == 1U);
  BOOST_TEST(cluster->state()->placement(uuid, 0).granted.opening == 1U);
  remove("a");
  stop();
  start().value();
  BOOST_TEST(cluster->state()->globals().deleted_indices == std::vector{uuid});
}

BOOST_AUTO_TEST_CASE(a_change_that_the_disk_refuses_fails_and_the_next_succeeds) {
  storage.fail_after(0);
  BOOST_TEST(create("a") == "i_o_exception");
  BOOST_TEST(create("a") == "ok");
}

BOOST_AUTO_TEST_CASE(a_change_touches_only_its_own_index_and_a_repeated_one_touches_nothing) {
  create("a");
  create("b");
  const index_ptr untouched = index("b");
  const auto add_field = [&] {
    complete<done>([&](auto next) {
      cluster->add_dynamic_mapping(index("a")->uuid, R"({"properties":{"x":{"type":"long"}}})",
                                   next);
    }).value();
  };
  add_field();
  const std::uint64_t calls = storage.calls();
  add_field();
  BOOST_TEST(storage.calls() == calls);
  BOOST_TEST(index("a")->mapping_version == 2U);
  BOOST_TEST(index("b") == untouched);
}

BOOST_AUTO_TEST_CASE(a_wait_ends_with_the_state_that_meets_it_or_at_its_timeout) {
  const awaited<bool> for_a;
  const awaited<bool> for_b;
  cluster->await([](const auto& state) { return state.find("a") != nullptr; }, 30s, for_a.next());
  cluster->await([](const auto& state) { return state.find("b") != nullptr; }, 30s, for_b.next());
  create("a");
  BOOST_TEST((for_a.result().value() && !for_b.ready()));
  advance(31s);
  BOOST_TEST(!for_b.result().value());
}

BOOST_AUTO_TEST_CASE(bad_names_and_taken_names_are_refused) {
  BOOST_TEST(create("é-日志.1", R"({"aliases":{"Alias":{},"alias":{}}})") == "ok");
  for (const std::string name :
       {"A", "É", "_a", "-a", "a b", "a,b", "a*", "a#", "a:b", "..", "alias"})
    BOOST_TEST(create(name) == "invalid_index_name_exception", name);
  BOOST_TEST(create(std::string(256, 'a')) == "invalid_index_name_exception");
  BOOST_TEST(create("é-日志.1") == "resource_already_exists_exception");
}

BOOST_AUTO_TEST_CASE(settings_are_checked_for_name_type_range_and_when_they_may_change) {
  for (const std::string bad :
       {R"("nonsense":1)", R"("number_of_shards":0)", R"("number_of_shards":[1])",
        R"("hidden":"yes")", R"("refresh_interval":"5")", R"("translog.durability":"never")",
        R"("number_of_shards":2,"number_of_routing_shards":3)", R"("routing_partition_size":2)",
        R"("write.wait_for_active_shards":"3")", R"("auto_expand_replicas":"3-1")"})
    BOOST_TEST(create("a", R"({"settings":{)" + bad + "}}") == "illegal_argument_exception", bad);
  BOOST_TEST(create("a", R"({"settings":{"refresh_interval":"5s","codec":"default"}})") == "ok");
  BOOST_TEST(put_settings("a", R"({"codec":"best_compression"})") == "illegal_argument_exception");
  BOOST_TEST(put_settings("a", R"({"index.*":null,"hidden":true})") == "ok");
  BOOST_TEST(!index("a")->settings.contains("index.refresh_interval"));
  BOOST_TEST((index("a")->settings.contains("index.codec") && index("a")->hidden));
  close("a");
  BOOST_TEST(put_settings("a", R"({"codec":"best_compression"})") == "ok");
  BOOST_TEST(put_settings("a", R"({"number_of_shards":2})") == "illegal_argument_exception");
}

BOOST_AUTO_TEST_CASE(cluster_settings_limit_shards_creation_and_deletion) {
  BOOST_TEST(cluster_settings(R"({"transient":{"cluster.max_shards_per_node":4,
                                  "action.auto_create_index":"-log-x,+log-*"}})") == "ok");
  BOOST_TEST(auto_create("other") == "index_not_found_exception");
  BOOST_TEST(auto_create("log-x") == "index_not_found_exception");
  for (const std::string name : {"log-1", "log-1", "log-2"})
    BOOST_TEST(auto_create(name) == "ok");
  BOOST_TEST(auto_create("log-3") == "validation_exception");
  BOOST_TEST(remove("log-*") == "illegal_argument_exception");
  cluster_settings(R"({"persistent":{"action.destructive_requires_name":false}})");
  BOOST_TEST(remove("log-*") == "ok");
  BOOST_TEST(cluster->state()->open_shard_copies() == 0U);
}

BOOST_AUTO_TEST_CASE(a_block_forbids_its_own_kinds_of_access_and_can_always_be_lifted) {
  create("a");
  const auto allowed = [&] {
    std::string letters;
    for (const auto& each : {std::pair{index_access::read, 'r'},
                             {index_access::write, 'w'},
                             {index_access::metadata_read, 'R'},
                             {index_access::metadata_write, 'W'},
                             {index_access::remove, 'd'}}) {
      if (attempt([&] { check_blocks(*cluster->state(), *index("a"), each.first); }).ok())
        letters += each.second;
    }
    return letters;
  };
  for (const auto& [block, left] : {std::pair{"read", "wRWd"},
                                    {"write", "rRWd"},
                                    {"metadata", "rw"},
                                    {"read_only", "rR"},
                                    {"read_only_allow_delete", "rRWd"}}) {
    put_settings("a", fmt::format(R"({{"blocks.{}":true}})", block));
    BOOST_TEST(allowed() == left);
    BOOST_TEST(put_settings("a", fmt::format(R"({{"blocks.{}":null}})", block)) == "ok");
  }
  BOOST_TEST(allowed() == "rwRWd");
}

BOOST_AUTO_TEST_CASE(expressions_resolve_by_elasticsearchs_rules) {
  create("log-1", R"({"aliases":{"all":{}}})");
  create("log-2", R"({"aliases":{"all":{},"secret":{"is_hidden":true}}})");
  create("log-3");
  close("log-3");
  create(".dot", R"({"settings":{"hidden":true}})");
  BOOST_TEST(names("") == "log-1 log-2");
  BOOST_TEST(names("log-2,all,log-1") == "log-1 log-2");
  BOOST_TEST(names("log-*,-log-1") == "log-2");
  BOOST_TEST(names("al*,-*2") == "log-1");
  BOOST_TEST(names("sec*") == "");
  BOOST_TEST(names("secret") == "log-2");
  BOOST_TEST(names(".*") == ".dot");
  BOOST_TEST(names("_all", {.expand_hidden = true}) == ".dot log-1 log-2");
  BOOST_TEST(names("log-3") == "index_closed_exception");
  BOOST_TEST(names("log-3,nothing,log-1", {.ignore_unavailable = true}) == "log-1");
  BOOST_TEST(names("log-1,-log-2") == "index_not_found_exception");
  BOOST_TEST(names("log-1,x*", {.allow_no_indices = false}) == "index_not_found_exception");
  BOOST_TEST(names("_x") == "invalid_index_name_exception");
  BOOST_TEST(remove("all") == "illegal_argument_exception");
}

BOOST_AUTO_TEST_CASE(filters_and_routings_hold_only_if_every_way_to_the_index_has_them) {
  create("a", R"({"aliases":{"x":{"filter":{"ids":{"values":["1"]}},"search_routing":"1,2"},
                             "y":{"filter":{"ids":{"values":["2"]}},"routing":"2"}}})");
  const state_ptr state = cluster->state();
  const resolved_index both = resolve_indices(*state, "x,y", {}).at(0);
  BOOST_TEST(both.filters.size() == 2U);
  BOOST_TEST((both.routings == std::vector<std::string>{"1", "2"}));
  const resolved_index direct = resolve_indices(*state, "x,a", {}).at(0);
  BOOST_TEST((direct.filters.empty() && direct.routings.empty()));
  const document_target target = resolve_for_write(*state, "y");
  BOOST_TEST(target.routing("") == "2");
  BOOST_CHECK_THROW(std::ignore = target.routing("3"), error);
}

BOOST_AUTO_TEST_CASE(alias_actions_apply_together_or_not_at_all) {
  create("a", R"({"aliases":{"live":{"is_write_index":true}}})");
  create("b");
  const std::string add_b = R"({"add":{"index":"b","alias":"live","is_write_index":true}})";
  BOOST_TEST(aliases(add_b) == "illegal_state_exception");
  BOOST_TEST(aliases(R"({"remove":{"index":"a","alias":"live"}},
    {"add":{"index":"b","alias":"live","filter":{"nonsense":{}}}})") ==
             "illegal_argument_exception");
  BOOST_TEST(names("live") == "a");
  BOOST_TEST(aliases(add_b + R"(,{"add":{"index":"a","alias":"live"}})") == "ok");
  BOOST_TEST(resolve_for_write(*cluster->state(), "live").index->name == "b");
  BOOST_CHECK_THROW(std::ignore = resolve_for_read(*cluster->state(), "live"), error);
  BOOST_TEST(aliases(R"({"add":{"index":"b","alias":"a"}},{"remove_index":{"index":"a"}})") ==
             "ok");
  BOOST_TEST(names("a,live") == "b");
  BOOST_TEST(aliases(R"({"remove":{"index":"b","alias":"x"}})") == "aliases_not_found_exception");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

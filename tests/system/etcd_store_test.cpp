#include "actors/cluster/etcd/etcd_store.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <fstream>
#include <future>
#include <mutex>

#include "actors/cluster/metadata_keys.hpp"
#include "actors/runtime/network/certificates.hpp"
#include "tests/system/real_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using commit_result = outcome<std::optional<std::uint64_t>>;

/// What a watch has been told.
struct hearsay {
  store_contents contents;
  int whole_reads = 0;
  int outages = 0;
  /// Empty unless the last news was a failure.
  std::string failure;
};

class watched_store {
public:
  explicit watched_store(const etcd_options& options) : store_(make_etcd_store(options)) {
    store_->watch([this](outcome<store_update> update) {
      const std::lock_guard lock{mutex_};
      heard_.failure = update.ok() ? "" : update.failure().reason();
      if (!update.ok()) {
        ++heard_.outages;
        return;
      }
      if (update.value().is_whole) {
        heard_.contents.clear();
        ++heard_.whole_reads;
      }
      for (const store_entry& entry : update.value().entries)
        apply_entry(heard_.contents, entry);
    });
  }

  hearsay heard() {
    const std::lock_guard lock{mutex_};
    return heard_;
  }
  bool comes_to_see(const std::string& key, const std::string& value) {
    return eventually([&] { return entry_of(heard().contents, key).value == value; });
  }
  bool comes_to_fail() {
    return eventually([&] { return !heard().failure.empty(); });
  }

  commit_result commit(store_commit changes) {
    std::promise<commit_result> answer;
    store_->commit(std::move(changes), [&](commit_result result) { answer.set_value(result); });
    return answer.get_future().get();
  }
  /// Tries until it works, and writes `revision` as a node does.
  bool put(const std::string& key, const std::string& value, bool is_leased = false) {
    return eventually([&] {
      return commit({{}, {{key, value, is_leased}, {keys::revision, key + value}}}).ok();
    });
  }
  void close() {
    std::promise<void> closed;
    store_->close([&](const outcome<done>& /*result*/) { closed.set_value(); });
    closed.get_future().get();
  }

private:
  std::mutex mutex_;
  hearsay heard_;
  std::unique_ptr<metadata_store> store_;
};

etcd_options at(const std::vector<std::string>& addresses, const std::string& name = "test") {
  etcd_options options{{}, name};
  for (const std::string& address : addresses)
    options.endpoints.push_back("http://" + address);
  return options;
}

struct running_etcd {
  running_etcd() { etcd.start(); }

  real_etcd etcd;
  etcd_options direct = at({etcd.port().address()});
};

BOOST_AUTO_TEST_SUITE(the_store_in_etcd)

BOOST_FIXTURE_TEST_CASE(commits_only_if_all_conditions_hold_and_keeps_clusters_apart,
                        running_etcd) {
  watched_store store{direct};
  watched_store neighbour{at({etcd.port().address()}, "test2")};
  const std::string bytes{"\0\xff\n", 3};
  const std::uint64_t first =
      store.commit({{{"a", 0}}, {{"a", bytes}, {"b", "1"}}}).value().value();
  BOOST_TEST(!store.commit({{{"b", first}, {"a", 0}}, {{"c", "1"}}}).value());
  BOOST_TEST(!store.commit({{{"a", first + 1}}, {}}).value());
  BOOST_TEST(store.commit({{{"a", first}, {"c", 0}}, {}}).value().has_value());
  BOOST_TEST(store.commit({{{"a", first}}, {{"b", ""}, {"d", "1"}}}).value().value() == first + 1);
  BOOST_REQUIRE(store.comes_to_see("d", "1"));
  const store_contents seen = store.heard().contents;
  BOOST_TEST((seen.size() == 2 && seen.at("a").value == bytes && seen.at("a").revision == first));
  BOOST_REQUIRE((neighbour.put("x", "1") && neighbour.comes_to_see("x", "1")));
  BOOST_TEST(!neighbour.heard().contents.contains("a"));
}

BOOST_FIXTURE_TEST_CASE(makes_thousands_of_writes_in_one_commit_and_reads_them_in_pages,
                        running_etcd) {
  watched_store store{direct};
  for (const std::size_t count : {128U, 129U, 3000U}) {
    store_commit changes;
    for (std::size_t i = 0; i < count; ++i)
      changes.writes.push_back({fmt::format("k{}", i), std::to_string(count)});
    for (std::size_t i = 0; i < (count <= 128 ? 128U : 64U); ++i)
      changes.conditions.push_back({fmt::format("absent{}", i), 0});
    const std::uint64_t revision = store.commit(changes).value().value();
    watched_store reader{direct};
    BOOST_REQUIRE(reader.comes_to_see("k0", std::to_string(count)));
    const store_contents seen = reader.heard().contents;
    BOOST_TEST(seen.size() == count);
    BOOST_TEST(std::ranges::all_of(
        seen, [&](const auto& each) { return each.second.revision == revision; }));
  }
  store_commit removals;
  for (std::size_t i = 0; i < 3000; ++i)
    removals.writes.push_back({fmt::format("k{}", i), ""});
  BOOST_TEST(store.commit(removals).ok());
  const std::string large(1'500'000, 'x');
  BOOST_REQUIRE(store.commit({{}, {{"large", large}}}).value().has_value());
  BOOST_TEST(store.comes_to_see("large", large), store.heard().failure);
  BOOST_TEST(store.heard().contents.size() == 1U);
  BOOST_TEST(store.commit({{}, {{"a", large}, {"b", large}}}).failure().status() == 400);
}

BOOST_FIXTURE_TEST_CASE(keeps_a_leased_key_only_while_its_writer_reaches_etcd, running_etcd) {
  tcp_relay relay{etcd.port()};
  watched_store observer{direct};
  watched_store cut_off{at({relay.address()})};
  BOOST_REQUIRE((observer.put("kept", "1", true) && cut_off.put("lapses", "1", true)));
  BOOST_REQUIRE(observer.comes_to_see("lapses", "1"));
  relay.hold();
  BOOST_TEST(cut_off.commit({{}, {{"late", "1"}}}).failure().status() == 503);
  BOOST_TEST((cut_off.comes_to_fail() && observer.comes_to_see("lapses", "")));
  BOOST_TEST(observer.heard().contents.contains("kept"));

  relay.release();
  BOOST_TEST(cut_off.comes_to_see("lapses", ""));
  BOOST_TEST((cut_off.put("lapses", "2", true) && observer.comes_to_see("lapses", "2")));
  cut_off.close();
  BOOST_TEST(observer.commit({{{"lapses", 0}}, {}}).value().has_value());
  BOOST_TEST((cut_off.heard().whole_reads == 1 && observer.heard().outages == 0));
}

BOOST_FIXTURE_TEST_CASE(passes_over_endpoints_that_refuse_or_fall_silent, running_etcd) {
  const reserved_port nobody;
  tcp_relay relay{etcd.port()};
  watched_store store{at({nobody.address(), relay.address(), etcd.port().address()})};
  watched_store other{direct};
  BOOST_REQUIRE((store.put("a", "1") && store.comes_to_see("a", "1")));
  relay.hold();
  BOOST_TEST((other.put("a", "2") && store.comes_to_see("a", "2")));
  BOOST_TEST(store.commit({{}, {{"b", "1"}}}).ok());
  BOOST_TEST((store.heard().whole_reads == 1 && store.heard().outages == 0));
}

BOOST_FIXTURE_TEST_CASE(compacts_history_and_reads_all_again_if_it_needed_that, running_etcd) {
  tcp_relay relay{etcd.port()};
  watched_store behind{at({relay.address()})};
  direct.history = 50ms;
  watched_store store{direct};
  BOOST_REQUIRE((store.put("a", "1") && behind.comes_to_see("a", "1")));
  relay.hold();
  BOOST_REQUIRE((store.put("a", "") && store.put("b", "1") && behind.comes_to_fail()));
  relay.release();
  BOOST_TEST(behind.comes_to_see("b", "1"));
  BOOST_TEST((behind.heard().whole_reads == 2 && !behind.heard().contents.contains("a")));
  BOOST_TEST(store.heard().whole_reads == 1);
}

BOOST_FIXTURE_TEST_CASE(tells_a_restarted_etcd_from_a_replaced_one, running_etcd) {
  tcp_relay relay{etcd.port()};
  watched_store store{at({relay.address()})};
  BOOST_REQUIRE((store.put("a", "1") && store.comes_to_see("a", "1")));
  etcd.kill();
  BOOST_REQUIRE(store.comes_to_fail());
  BOOST_TEST(store.commit({}).failure().is(errors::metadata_unavailable));
  etcd.start();
  BOOST_TEST((store.put("a", "2") && store.comes_to_see("a", "2")));
  BOOST_TEST(store.heard().whole_reads == 1);

  // The new one comes further than the old before the store sees it.
  relay.hold();
  etcd.lose_everything();
  watched_store stranger{direct};
  for (const char* const value : {"1", "2", "3"})
    BOOST_REQUIRE(stranger.put("b", value));
  relay.release();
  BOOST_TEST(store.comes_to_see("b", "3"));
  BOOST_TEST(!store.heard().contents.contains("a"));
}

BOOST_AUTO_TEST_CASE(outlasts_one_member_of_three_and_fails_without_a_leader) {
  std::array<real_etcd, 3> members;
  std::vector<std::string> peers;
  std::vector<std::string> addresses;
  for (const real_etcd& each : members) {
    peers.push_back(fmt::format("e{}=http://{}", peers.size(), each.peer_port().address()));
    addresses.push_back(each.port().address());
  }
  const auto launch = [&](std::size_t i) {
    members.at(i).launch("http", {fmt::format("--name=e{}", i),
                                  fmt::format("--initial-cluster={}", fmt::join(peers, ","))});
  };
  for (std::size_t i = 0; i < members.size(); ++i)
    launch(i);
  watched_store store{at(addresses)};
  BOOST_REQUIRE((store.put("a", "1") && store.comes_to_see("a", "1")));
  members[0].kill();
  BOOST_TEST((store.put("a", "2") && store.comes_to_see("a", "2")));
  members[2].kill();
  BOOST_TEST(store.comes_to_fail());
  BOOST_TEST(store.commit({}).failure().status() == 503);
  launch(0);
  BOOST_TEST((store.put("a", "3") && store.comes_to_see("a", "3")));
  BOOST_TEST(store.heard().whole_reads == 1);
}

BOOST_AUTO_TEST_CASE(uses_tls_and_trusts_only_its_authority) {
  const temporary_directory folder;
  const auto save = [&](const std::string& name, const std::string& text) {
    std::string path = folder.path() + "/" + name;
    std::ofstream{path} << text;
    return path;
  };
  const credential authority = make_authority("test", 1);
  const credential own = make_node_credential(authority, "etcd", {"127.0.0.1"}, 1);
  real_etcd etcd;
  const etcd_options options{{"https://" + etcd.port().address()},
                             "test",
                             save("authority", authority.certificate),
                             save("certificate", own.certificate),
                             save("key", own.key)};
  etcd.start("https", {"--cert-file=" + options.certificate_path, "--key-file=" + options.key_path,
                       "--trusted-ca-file=" + options.authority_path, "--client-cert-auth"});
  watched_store store{options};
  BOOST_TEST((store.put("a", "1", true) && store.comes_to_see("a", "1")));

  etcd_options distrusting = options;
  distrusting.authority_path = save("other", make_authority("other", 1).certificate);
  etcd_options misnamed = options;
  misnamed.endpoints = {"https://localhost:" + etcd.port().text()};
  for (const etcd_options& each : {distrusting, misnamed}) {
    watched_store refusing{each};
    BOOST_REQUIRE(refusing.comes_to_fail());
    BOOST_TEST(refusing.heard().failure.find("not trusted") != std::string::npos,
               refusing.heard().failure);
  }
}

// A store that is not watched connects to nothing.
BOOST_AUTO_TEST_CASE(refuses_unfit_options) {
  const auto is_refused = [](const etcd_options& options) {
    const auto made = attempt([&] { std::ignore = make_etcd_store(options); });
    return !made.ok() && made.failure().is(errors::illegal_argument);
  };
  for (const std::string url : {"127.0.0.1:1", "http://etcd.invalid:1", "http://127.0.0.1:1/v3",
                                "http://127.0.0.1:port", "https://"})
    BOOST_TEST(is_refused({{url}, "test"}), url);
  BOOST_TEST(is_refused({{}, "test"}));
  BOOST_TEST(is_refused({{"http://127.0.0.1:1"}, "a/b"}));
  BOOST_TEST(is_refused({{"https://127.0.0.1:1"}, "test", "/no/such/file"}));
  BOOST_TEST(!is_refused({{"http://[::1]:1/", "http://localhost"}, "test"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

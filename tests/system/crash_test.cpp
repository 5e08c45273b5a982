#include <fmt/format.h>

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <filesystem>
#include <future>
#include <map>
#include <random>
#include <semaphore>
#include <set>
#include <vector>

#include "engine/base/json.hpp"
#include "tests/support/temporary_directory.hpp"
#include "tests/system/real_node.hpp"

namespace troupe {
namespace {

constexpr std::string_view index_definition = R"({"settings":{
  "number_of_shards":2, "refresh_interval":"20ms", "translog.flush_threshold_size":"64kb",
  "merge.policy.segments_per_tier":3}})";

/// Writes to ids of its own, and knows what each of them may hold.
class client {
public:
  explicit client(unsigned number) : number_(number), random_(number) {
    for (unsigned i = 0; i < ids; ++i)
      allowed_[id(i)] = {absent};
  }

  /// Until the node stops answering. Releases `progress` for each answer.
  void write(const real_node& node, std::counting_semaphore<>& progress) {
    while (true) {
      std::map<std::string, std::int64_t> written;
      const auto answer = node.try_call("POST", "/crash/_bulk", next_bulk(written));
      if (!answer)
        return;
      progress.release();
      if (answer->status != 200 || json_document{answer->body}.root().find("errors")->as_bool()) {
        refusals_.push_back(answer->body);
        continue;
      }
      for (const auto& [written_id, value] : written)
        allowed_[written_id] = {value};
    }
  }

  /// Returns how many of its documents exist.
  std::int64_t verify(const real_node& node) {
    std::vector<std::string> quoted;
    for (const auto& entry : allowed_)
      quoted.push_back(fmt::format("\"{}\"", entry.first));
    const json_document answer{
        node.call("GET", "/crash/_mget", fmt::format(R"({{"ids":[{}]}})", fmt::join(quoted, ",")))};
    std::int64_t existing = 0;
    for (const json_value& document : *answer.root().find("docs")) {
      BOOST_TEST_REQUIRE(document.find("found") != nullptr, document.raw());
      const json_value* source = document.find("_source");
      const std::int64_t value = source != nullptr ? source->find("value")->as_integer() : absent;
      std::set<std::int64_t>& allowed = allowed_.at(std::string{document.find("_id")->text()});
      BOOST_TEST_REQUIRE(allowed.contains(value), "a write was lost: " << document.raw());
      allowed = {value};
      existing += source != nullptr ? 1 : 0;
    }
    return existing;
  }

  [[nodiscard]] const std::vector<std::string>& refusals() const noexcept { return refusals_; }

private:
  static constexpr unsigned ids = 400;
  static constexpr std::int64_t absent = -1;

  [[nodiscard]] std::string id(std::uint64_t i) const { return fmt::format("{}-{}", number_, i); }

  std::string next_bulk(std::map<std::string, std::int64_t>& written) {
    std::string body;
    for (auto count = 1 + random_() % 40; count > 0; --count) {
      const std::string target = id(random_() % ids);
      const auto choice = random_() % 5;
      const std::int64_t value = choice == 0 ? absent : ++last_value_;
      const std::string source =
          fmt::format(R"({{"value":{0},"text":"words {0} of a document","f{1}":1}})", value,
                      last_value_ / 2000);
      if (choice == 0)
        body += fmt::format("{{\"delete\":{{\"_id\":\"{}\"}}}}\n", target);
      else if (choice == 1)
        body += fmt::format(
            "{{\"update\":{{\"_id\":\"{}\"}}}}\n{{\"doc\":{},\"doc_as_upsert\":true}}\n", target,
            source);
      else
        body += fmt::format("{{\"index\":{{\"_id\":\"{}\"}}}}\n{}\n", target, source);
      written[target] = value;
      allowed_[target].insert(value);
    }
    return body;
  }

  unsigned number_;
  std::mt19937_64 random_;
  std::int64_t last_value_ = 0;
  std::map<std::string, std::set<std::int64_t>> allowed_;
  std::vector<std::string> refusals_;
};

struct workload {
  workload() { real_node{data.path()}.call("PUT", "/crash", index_definition); }

  /// Ends the node with `signal` amid writes, flushes and merges, after so many bulks.
  int interrupt(real_node& node, int bulks, int signal) {
    std::counting_semaphore<> progress{0};
    std::vector<std::future<void>> threads;
    for (client& each : clients)
      threads.push_back(std::async(std::launch::async, [&] {
        each.write(node, progress);
        progress.release(bulks);  // A node that died by itself must not hang the test.
      }));
    threads.push_back(std::async(std::launch::async, [&node] {
      while (node.try_call("POST", "/crash/_flush") &&
             node.try_call("POST", "/crash/_forcemerge?max_num_segments=1&flush=false")) {
      }
    }));
    for (int i = 0; i < bulks; ++i)
      progress.acquire();
    const int status = node.end(signal);
    for (std::future<void>& thread : threads)
      thread.get();
    return status;
  }

  void verify(const real_node& node) {
    BOOST_TEST_REQUIRE(node.is_serving(), node.output());
    std::int64_t existing = 0;
    for (client& each : clients)
      existing += each.verify(node);
    const json_document count{node.call("GET", "/crash/_count")};
    BOOST_TEST(count.root().find("count")->as_integer() == existing);
  }

  temporary_directory data;
  std::vector<client> clients{client{1}, client{2}, client{3}};
};

BOOST_FIXTURE_TEST_SUITE(a_real_node, workload)

BOOST_AUTO_TEST_CASE(loses_nothing_however_often_it_is_killed) {
  std::mt19937 random{7};
  for (int round = 0; round < 20; ++round) {
    real_node node{data.path()};
    verify(node);
    BOOST_TEST(interrupt(node, 1 + static_cast<int>(random() % 60), SIGKILL) == -1);
    BOOST_TEST(node.output().find("failed") == std::string::npos, node.output());
  }
  verify(real_node{data.path()});
  for (const client& each : clients)
    BOOST_TEST(each.refusals().empty(), fmt::format("{}", fmt::join(each.refusals(), "\n")));
}

BOOST_AUTO_TEST_CASE(commits_everything_and_exits_cleanly_on_sigterm) {
  real_node node{data.path()};
  BOOST_TEST(interrupt(node, 30, SIGTERM) == 0, node.output());
  for (const auto& file : std::filesystem::recursive_directory_iterator{data.path()})
    BOOST_TEST(file.path().extension() != ".log");
  verify(real_node{data.path()});
}

BOOST_AUTO_TEST_CASE(keeps_a_second_node_out_of_its_folder) {
  const real_node first{data.path()};
  real_node second{data.path()};
  BOOST_TEST(!second.is_serving());
  BOOST_TEST(second.end(0) == 1);
  BOOST_TEST(second.output().find(data.path()) != std::string::npos);
  first.call("PUT", "/crash/_doc/1", "{}");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

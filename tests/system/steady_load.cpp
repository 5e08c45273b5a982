#include "tests/system/steady_load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "engine/base/json.hpp"

namespace troupe {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t shards = 6;
/// Enough that nearly every bulk touches every shard.
constexpr std::int64_t bulk_size = 24;
/// Half of a bulk overwrites these few documents. The rest are new, so that no later write hides
/// their loss.
constexpr std::int64_t busy_documents = 100;

std::string describe(const std::optional<http_answer>& answer) {
  return answer ? fmt::format("{} {}", answer->status, answer->body.substr(0, 1500)) : "no answer";
}

}  // namespace

template <class Request>
void steady_load::repeat(client& own, unsigned client::*successes, Request request) {
  std::unique_lock lock{mutex_};
  while (!is_stopping_) {
    const unsigned excuses = own.excuses;
    lock.unlock();
    const auto began = steady_clock::now();
    const std::string failure = request();
    const auto took = std::chrono::ceil<milliseconds>(steady_clock::now() - began);
    std::this_thread::sleep_for(milliseconds{20});
    lock.lock();
    if (excuses % 2 == 1 || own.excuses != excuses)
      continue;
    if (failure.empty())
      ++(own.*successes);
    else
      failures_.push_back(fmt::format("through {}: {}", own.node->name, failure));
    if (successes == &client::writes)
      longest_stall_ = std::max(longest_stall_, took);
  }
}

steady_load::steady_load(const real_cluster& cluster) : cluster_(cluster) {
  cluster.members.front().call(
      "PUT", "/load",
      fmt::format(R"({{"settings":{{"number_of_shards":{},"number_of_replicas":1,
        "max_result_window":1000000}},"mappings":{{"properties":{{"value":{{"type":"long"}}}}}}}})",
                  shards));
  for (const real_member& each : cluster.members)
    BOOST_REQUIRE(eventually([&] { return search(each).empty(); }));
  cluster.await_green();
  for (const real_member& each : cluster.members)
    clients_.push_back({&each});
  for (client& own : clients_) {
    threads_.emplace_back([this, &own] {
      std::int64_t value = 0;
      repeat(own, &client::writes, [&] { return write(*own.node, ++value); });
    });
    threads_.emplace_back(
        [this, &own] { repeat(own, &client::searches, [&] { return search(*own.node); }); });
  }
}

std::string steady_load::write(const real_member& node, std::int64_t value) {
  std::vector<std::string> ids;
  std::string bulk;
  for (std::int64_t i = 0; i < bulk_size; ++i) {
    const std::int64_t number = value * bulk_size + i;
    ids.push_back(i % 2 == 0 ? fmt::format("{}-busy-{}", node.name, number / 2 % busy_documents)
                             : fmt::format("{}-{}", node.name, number));
    bulk += fmt::format("{{\"index\":{{\"_id\":\"{}\"}}}}\n{{\"value\":{}}}\n", ids.back(), value);
  }
  const auto answer = try_http(node.http_port.number(), "POST", "/load/_bulk", bulk);
  std::set<std::string, std::less<>> acknowledged;
  std::string failure = answer && answer->status == 200 ? "" : describe(answer);
  if (failure.empty()) {
    const json_document parsed{answer->body};
    for (const json_value& item : *parsed.root().find("items")) {
      if (item.begin()->find("error") == nullptr)
        acknowledged.emplace(item.begin()->find("_id")->text());
      else
        failure = item.raw();
    }
  }
  const std::lock_guard lock{mutex_};
  for (const std::string& id : ids) {
    if (acknowledged.contains(id))
      documents_[id].acknowledged = value;
    else
      documents_[id].uncertain.insert(value);
  }
  return failure;
}

std::string steady_load::search(const real_member& node) {
  const auto answer =
      try_http(node.http_port.number(), "POST", "/load/_search", R"({"sort":[{"value":"desc"}]})");
  const bool is_whole =
      answer && answer->status == 200 &&
      json_document{answer->body}.root().find("_shards")->find("successful")->as_integer() ==
          std::int64_t{shards};
  return is_whole ? "" : describe(answer);
}

void steady_load::excuse(const real_member& victim) {
  const std::lock_guard lock{mutex_};
  ++std::ranges::find(clients_, &victim, &client::node)->excuses;
}

void steady_load::excuse_nobody() {
  const std::lock_guard lock{mutex_};
  for (client& each : clients_)
    each.excuses += each.excuses % 2;
}

void steady_load::await_progress() {
  constexpr unsigned enough = 5;
  std::unique_lock lock{mutex_};
  for (client& each : clients_)
    each.writes = each.searches = 0;
  lock.unlock();
  const bool has_progressed = eventually([this] {
    const std::lock_guard asking{mutex_};
    return !failures_.empty() || std::ranges::all_of(clients_, [](const client& each) {
      return each.excuses % 2 == 1 || (each.writes >= enough && each.searches >= enough);
    });
  });
  lock.lock();
  const std::string failure = failures_.empty() ? "" : failures_.front();
  lock.unlock();
  BOOST_TEST_REQUIRE(failure.empty(), "a request failed " << failure);
  BOOST_TEST_REQUIRE(has_progressed, "requests have stalled");
}

steady_load::milliseconds steady_load::take_longest_stall() {
  const std::lock_guard lock{mutex_};
  return std::exchange(longest_stall_, {});
}

void steady_load::stop() {
  {
    const std::lock_guard lock{mutex_};
    is_stopping_ = true;
  }
  for (std::thread& each : std::exchange(threads_, {}))
    each.join();
}

steady_load::copy_content steady_load::read_copy(std::string_view shard,
                                                 std::string_view node) const {
  const json_document answer{cluster_.members.front().call(
      "POST", fmt::format("/load/_search?preference=_shards:{}%7C_only_nodes:{}", shard, node),
      R"({"size":1000000,"version":true,"seq_no_primary_term":true})")};
  copy_content content;
  for (const json_value& hit : *answer.root().find("hits")->find("hits")) {
    content[std::string{hit.find("_id")->text()}] = {
        hit.find("_source")->find("value")->as_integer(), hit.find("_seq_no")->as_integer(),
        hit.find("_primary_term")->as_integer(), hit.find("_version")->as_integer()};
  }
  return content;
}

void steady_load::verify() {
  stop();
  BOOST_TEST(failures_.empty(), fmt::format("{}", fmt::join(failures_, "\n")));
  cluster_.await_green();
  const real_member& asked = cluster_.members.front();
  asked.call("POST", "/load/_refresh");
  const json_document table{asked.call("GET", "/_cat/shards/load?format=json")};
  std::map<std::string_view, std::vector<copy_content>> copies;
  for (const json_value& row : table.root()) {
    const std::string_view shard = row.find("shard")->text();
    copies[shard].push_back(read_copy(shard, row.find("node")->text()));
  }

  BOOST_TEST(copies.size() == shards);
  copy_content all;
  for (const auto& entry : copies) {
    BOOST_TEST_REQUIRE(entry.second.size() == 2U);
    BOOST_TEST((entry.second[0] == entry.second[1]),
               "the copies of shard " << entry.first << " differ");
    all.insert(entry.second[0].begin(), entry.second[0].end());
  }
  std::vector<std::string> lost;
  for (const auto& [id, expected] : documents_) {
    const std::int64_t value = all.contains(id) ? all.at(id).front() : 0;
    if (value != expected.acknowledged && !expected.uncertain.contains(value))
      lost.push_back(fmt::format("{} holds {}, not {}", id, value, expected.acknowledged));
  }
  BOOST_TEST(lost.empty(), fmt::format("writes were lost: {}", fmt::join(lost, ", ")));
}

}  // namespace troupe

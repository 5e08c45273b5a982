// Times the engine in process: one thread, one merged segment, the `body` field.
//
//   engine-bench CORPUS.ndjson QUERIES.jsonl INDEX_DIR
//
// Builds the index if INDEX_DIR has none. Prints, for each command and query: the command, the
// query's number, its best time in nanoseconds, and the hit count or the sum of the top scores.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/searcher.hpp"
#include "tests/bench/bench_shard.hpp"

namespace troupe {
namespace {

constexpr int timed_passes = 10;

struct command {
  std::string_view name;
  std::uint32_t size;
  bool counts;
};

constexpr std::array<command, 4> commands{{{"TOP_10", 10, false},
                                           {"TOP_100", 100, false},
                                           {"COUNT", 0, true},
                                           {"TOP_100_COUNT", 100, true}}};

/// Turns words and "phrases", each perhaps after + or -, into the query DSL.
std::string to_dsl(std::string_view text) {
  std::map<std::string_view, std::vector<std::pair<std::string_view, std::string_view>>> clauses;
  for (std::size_t at = 0; (at = text.find_first_not_of(' ', at)) != std::string_view::npos;) {
    const std::string_view role = text[at] == '+'   ? "must"
                                  : text[at] == '-' ? "must_not"
                                                    : "should";
    at += role == "should" ? 0 : 1;
    const bool quoted = text[at] == '"';
    at += quoted ? 1 : 0;
    const std::size_t end = std::min(text.find(quoted ? '"' : ' ', at), text.size());
    clauses[role].emplace_back(quoted ? "match_phrase" : "match", text.substr(at, end - at));
    at = end + 1;
  }
  std::string dsl;
  json_writer out{dsl};
  out.begin_object().key("bool").begin_object();
  for (const auto& [role, members] : clauses) {
    out.key(role).begin_array();
    for (const auto& [kind, words] : members)
      out.begin_object()
          .key(kind)
          .begin_object()
          .key("body")
          .string(words)
          .end_object()
          .end_object();
    out.end_array();
  }
  out.end_object().end_object();
  return dsl;
}

std::vector<query> read_queries(const std::string& path, const mapping& fields) {
  std::vector<query> queries;
  for_each_member(path, "query", [&](const json_value& text) {
    queries.push_back(parse_query(json_document{to_dsl(text.as_text())}.root(), fields, {}));
  });
  return queries;
}

double run(const command& how, const view& documents, const query& wanted) {
  ranking order;
  order.size = how.size;
  order.count_up_to = how.counts ? ranking::count_all : how.size;
  const ranked_hits found = searcher{documents, wanted}.rank(order);
  double sum = 0;
  for (const ranked_hit hit : found.hits)
    sum += hit.score;
  return how.counts ? static_cast<double>(found.total) : sum;
}

void time_command(const command& how, const view& documents, const std::vector<query>& queries) {
  using clock = std::chrono::steady_clock;
  std::vector<std::chrono::nanoseconds> best(queries.size(), std::chrono::nanoseconds::max());
  std::vector<double> answers(queries.size());
  for (int pass = 0; pass < timed_passes; ++pass) {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto start = clock::now();
      answers[i] = run(how, documents, queries[i]);
      best[i] = std::min(best[i], clock::now() - start);
    }
  }
  for (std::size_t i = 0; i < queries.size(); ++i)
    fmt::print("{}\t{}\t{}\t{}\n", how.name, i, best[i].count(), answers[i]);
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  if (arguments.size() != 3) {
    fmt::print(stderr, "usage: engine-bench CORPUS.ndjson QUERIES.jsonl INDEX_DIR\n");
    return 2;
  }
  const troupe::shard_snapshot shard = troupe::open_bench_shard(arguments[0], arguments[2]);
  const auto queries = troupe::read_queries(arguments[1], *shard.fields);
  for (const troupe::command& how : troupe::commands)
    troupe::time_command(how, *shard.documents, queries);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "engine-bench: %s\n", failure.what());
  return 1;
}

#include "engine/aggregate/values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <deque>
#include <random>

#include <fmt/format.h>

#include "engine/aggregate/aggregate.hpp"
#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/base/json.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/phases/page_writer.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/searcher.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe::aggregate {
namespace {

using whole_numbers = std::vector<std::int64_t>;

constexpr auto reader_never_stops = [] { return false; };

struct reading_aggregation final : single_bucket_aggregation {
  std::unique_ptr<collector> make_collector(shard_scope& /*shard*/) const override { return {}; }
};

/// One segment whose documents hold the same numbers in fields of several types.
struct columns_to_read {
  explicit columns_to_read(const std::vector<whole_numbers>& held) : documents({build(held)}) {}

  live_segment build(const std::vector<whole_numbers>& held) {
    document_parser parser;
    std::deque<std::string> texts;
    std::deque<parsed_document> parsed;
    std::vector<new_document> added;
    for (const whole_numbers& numbers : held) {
      const std::string& id = texts.emplace_back(std::to_string(added.size()));
      const std::string& source = texts.emplace_back(fmt::format(
          R"({{"long":[{0}],"float":[{0}],"word":[{0}],"flat":{{"a":1,"b":[{0}],"c":2}}}})",
          fmt::join(numbers, ",")));
      parsed.push_back(std::get<parsed_document>(parser.parse(*fields, {id, "", source})));
      added.push_back({id, "", source, {}, &parsed.back()});
    }
    return live_segment{build_segment(storage, "segment", added, nullptr, jobs)};
  }

  std::unique_ptr<value_reader> open(std::string_view field, const json_value* missing = nullptr) {
    auto reader = std::make_unique<value_reader>(
        value_request{.field = field, .missing = missing}, reading_aggregation{},
        std::array{value_family::keyword, value_family::number}, shard);
    reader->open(0);
    return reader;
  }

  fake_disk storage;
  manual_executor jobs;
  std::shared_ptr<const mapping> fields = mapping::create({}, R"({"properties":{
      "long":{"type":"long"}, "float":{"type":"float"}, "word":{"type":"keyword"},
      "flat":{"type":"flattened"}}})");
  view documents;
  query_context context;
  query all{match_all_query{}};
  searcher matches{documents, all};
  page_source pages{*fields, documents, context, nullptr, nullptr, matches};
  memory_pool pool{std::size_t{1} << 30};
  memory_account memory{pool};
  pacer pace{reader_never_stops};
  shard_scope shard{*fields, documents, context, matches, all, pages, memory, &pace, 1, 100};
};

/// Ascending, and either consecutive or with gaps and repeats.
std::vector<doc_id> draw_batch(std::mt19937_64& random, std::size_t doc_count, bool consecutive) {
  std::vector<doc_id> docs{static_cast<doc_id>(random() % doc_count)};
  for (std::size_t more = random() % max_rows; more > 0 && docs.back() + 3 < doc_count; --more)
    docs.push_back(docs.back() + static_cast<doc_id>(consecutive ? 1 : random() % 3));
  return docs;
}

template <class Value>
std::vector<std::vector<Value>> values_by_row(row_values<Value> found, std::size_t rows) {
  std::vector<std::vector<Value>> by_row(rows);
  for (std::size_t i = 0; i < found.values.size(); ++i)
    by_row.at(found.row(i)).push_back(found.values[i]);
  return by_row;
}

BOOST_AUTO_TEST_SUITE(reading_values)

BOOST_AUTO_TEST_CASE(numbers_of_every_width_come_back_from_runs_and_scattered_rows) {
  std::mt19937_64 random{1};
  std::vector<whole_numbers> held;
  for (unsigned bits = 0; bits <= 64; ++bits)
    for (std::size_t doc = 0; doc < block_size; ++doc)
      held.push_back({static_cast<std::int64_t>((random() & low_bits(bits)) - 1000)});
  columns_to_read index{held};
  const auto longs = index.open("long");
  const auto floats = index.open("float");
  for (int round = 0; round < 100; ++round) {
    const std::vector<doc_id> docs = draw_batch(random, held.size(), round % 2 == 0);
    const doc_rows rows{.docs = docs, .is_consecutive = round % 2 == 0};
    const auto narrow = floats->numbers(rows);
    const auto wide = longs->numbers(rows);
    const std::vector<double> widened{wide.values.begin(), wide.values.end()};
    const auto keys = longs->keys(rows);
    const value_bounds known = longs->bounds({docs.front(), docs.back() + 1});
    bool agrees = keys.rows == nullptr && keys.values.size() == docs.size() && known.one_each;
    for (std::size_t row = 0; agrees && row < docs.size(); ++row) {
      const std::int64_t wanted = held[docs[row]][0];
      agrees = keys.values[row] == wanted && widened[row] == static_cast<double>(wanted) &&
               narrow.values[row] == static_cast<float>(wanted) && known.min <= wanted &&
               wanted <= known.max;
    }
    BOOST_TEST_REQUIRE(agrees, "round " << round);
  }
}

BOOST_AUTO_TEST_CASE(missing_stands_in_for_absent_values_of_any_field) {
  std::mt19937_64 random{2};
  std::vector<whole_numbers> held(600);
  for (whole_numbers& numbers : held) {
    numbers.resize(random() % 4);
    std::ranges::generate(numbers, [&] { return static_cast<std::int64_t>(random() % 10); });
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  }
  columns_to_read index{held};
  for (const std::string_view spelled : {"3", "4.5"}) {
    const json_document missing{spelled};
    for (const std::string_view field : {"long", "float", "word", "flat.b", "unmapped"}) {
      const auto reader = index.open(field, &missing.root());
      const std::vector<doc_id> docs = draw_batch(random, held.size(), false);
      const auto by_row = values_by_row(reader->distinct_keys({.docs = docs}), docs.size());
      const value_bounds known = reader->bounds();
      bool agrees = true;
      for (std::size_t row = 0; row < docs.size(); ++row) {
        std::vector<double> wanted{held[docs[row]].begin(), held[docs[row]].end()};
        if (wanted.empty() || field == "unmapped")
          wanted = {missing.root().as_double()};
        std::vector<double> found;
        for (const std::int64_t key : by_row[row]) {
          agrees = agrees && known.min <= key && key <= known.max;
          found.push_back(reader->kind().has_terms()
                              ? std::stod(std::string{reader->term(static_cast<doc_id>(key))})
                              : reader->kind().number_of(key));
        }
        agrees = agrees && found == wanted;
      }
      BOOST_TEST(agrees, field << " with missing " << spelled);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_flattened_key_has_only_its_own_terms) {
  columns_to_read index{{{5, 7}, {}, {6}}};
  const auto reader = index.open("flat.b");
  BOOST_TEST(reader->ordinal_end() == 3U);
  BOOST_TEST(reader->lower_bound("0") == 0U);
  BOOST_TEST(reader->lower_bound("6") == 1U);
  BOOST_TEST(reader->lower_bound("8") == 3U);
  BOOST_TEST(index.open("flat.absent")->bounds().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::aggregate

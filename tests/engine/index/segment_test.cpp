#include "engine/index/segment.hpp"

#include <boost/test/unit_test.hpp>
#include <deque>
#include <random>
#include <set>

#include "engine/base/error.hpp"
#include "engine/index/format/document_store.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/index/segment_merger.hpp"
#include "tests/support/fake_disk.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

std::string source_of(int number) {
  return fmt::format(R"({{"title":"document number {}","square":{},"kind":"example"}})", number,
                     std::int64_t{number} * number);
}

/// Builds segments in which every seventh document has two nested ones, routing and stored fields.
struct segments {
  std::shared_ptr<const segment> build(int first, int end, const segment* relative = nullptr) {
    parsed_document plain;
    parsed_document rich;
    rich.nested_count = 2;
    rich.stored_fields = R"({"kind":["example"]})";
    std::deque<std::string> texts;
    std::vector<new_document> documents;
    for (int number = first; number < end; ++number) {
      const std::string& id = texts.emplace_back(std::to_string(number));
      documents.push_back({id,
                           number % 7 == 0 ? "route" : "",
                           texts.emplace_back(source_of(number)),
                           {number, 3, number % 5},
                           number % 7 == 0 ? &rich : &plain});
    }
    return build_segment(storage, fmt::format("{}-{}", first, end), documents, relative, jobs);
  }

  static void expect_document(const segment& data, int number) {
    const std::string id = std::to_string(number);
    const std::optional<doc_id> doc = data.find(hashed_id{id});
    BOOST_TEST_REQUIRE(doc.has_value(), id);
    std::string buffer;
    const stored_document stored = data.load(*doc, buffer);
    BOOST_TEST_REQUIRE(stored.id == id);
    BOOST_TEST_REQUIRE(stored.source == source_of(number));
    BOOST_TEST_REQUIRE(stored.routing == (number % 7 == 0 ? "route" : ""));
    BOOST_TEST_REQUIRE(stored.stored_fields.empty() == (number % 7 != 0));
    BOOST_TEST_REQUIRE(*doc - data.block_start(*doc) == (number % 7 == 0 ? 2U : 0U));
    BOOST_TEST_REQUIRE(data.stamp(*doc).seq_no == number);
    BOOST_TEST_REQUIRE(data.stamp(*doc).version == number % 5);
  }

  fake_disk storage;
  manual_executor jobs;
};

BOOST_FIXTURE_TEST_SUITE(segment_files, segments)

BOOST_AUTO_TEST_CASE(documents_come_back_by_id_as_they_were_given) {
  for (const int count : {1, 129, 5000}) {
    const auto built = build(0, count);
    for (int number = 0; number < count; ++number)
      expect_document(*built, number);
    BOOST_TEST(!built->find(hashed_id{"-1"}));
  }
}

BOOST_AUTO_TEST_CASE(a_merge_keeps_all_but_the_deleted_whatever_their_dictionaries) {
  const auto small = build(0, 50);
  const auto large = build(50, 6000);
  const auto related = build(6000, 6100, large.get());
  BOOST_TEST(small->store().dictionary()->bytes().empty());
  BOOST_TEST(!large->store().dictionary()->bytes().empty());
  BOOST_TEST(related->store().dictionary() == large->store().dictionary());

  auto deleted = std::make_shared<doc_bitset>(large->doc_count());
  for (int number = 51; number < 6000; number += 3) {
    const doc_id root = large->find(hashed_id{std::to_string(number)}).value();
    for (doc_id doc = large->block_start(root); doc <= root; ++doc)
      deleted->insert(doc);
  }
  const std::vector inputs{live_segment{small}, live_segment{large, deleted},
                           live_segment{related}};
  const auto merged = merge_segments(storage, "merged", inputs, {false}, jobs);
  for (int number = 0; number < 6100; ++number) {
    if (number > 50 && number < 6000 && number % 3 == 0)
      BOOST_TEST_REQUIRE(!merged->find(hashed_id{std::to_string(number)}));
    else
      expect_document(*merged, number);
  }
}

BOOST_AUTO_TEST_CASE(an_abandoned_merge_stops) {
  const std::vector inputs{live_segment{build(0, 10)}};
  BOOST_CHECK_EXCEPTION(std::ignore = merge_segments(storage, "merged", inputs, {true}, jobs),
                        error, [](const error& failure) { return failure.is(errors::cancelled); });
}

BOOST_AUTO_TEST_CASE(a_damaged_byte_is_never_read_as_data) {
  const std::string path = build(0, 3000)->path();
  const std::string whole = storage.contents(path);
  for (std::size_t offset = 100; offset < whole.size(); offset += whole.size() / 20) {
    std::string damaged = whole;
    damaged[offset] ^= 0x10;
    storage.overwrite(path, damaged);
    const auto read_all = [&] {
      const segment data{storage, path};
      for (int number = 0; number < 3000; ++number)
        expect_document(data, number);
    };
    BOOST_CHECK_EXCEPTION(read_all(), error, [&path](const error& failure) {
      return failure.is(errors::corrupt_index) && failure.reason().find(path) != std::string::npos;
    });
  }
}

BOOST_AUTO_TEST_CASE(a_dictionary_finds_what_an_ordered_set_finds) {
  std::mt19937 random{1};
  const auto draw = [&random] {
    std::string term(random() % 3 * 40, '\0');
    for (auto size = random() % 12; size > 0; --size)
      term += std::string_view{"\0ab\xFF", 4}[random() % 4];
    return term;
  };
  field_mapping field;
  field.name = "keyword";
  field.layout.postings = postings_detail::documents;
  parsed_document parsed;
  std::set<std::string> terms;
  for (int i = 0; i < 3000; ++i) {
    const std::string& term = *terms.insert(draw()).first;
    parsed.values.push_back({&field, 0, static_cast<std::uint32_t>(parsed.bytes.size()),
                             static_cast<std::uint32_t>(term.size()), 0});
    parsed.bytes += term;
  }
  const std::vector<new_document> documents{{"1", "", "{}", {}, &parsed}};
  const auto built = build_segment(storage, "terms", documents, nullptr, jobs);

  term_cursor cursor = built->field("keyword")->terms();
  for (int i = 0; i < 3000; ++i) {
    const std::string target = draw();
    const auto expected = terms.lower_bound(target);
    const auto ordinal = static_cast<std::uint32_t>(std::distance(terms.begin(), expected));
    BOOST_TEST_REQUIRE(cursor.seek(target) == (expected != terms.end()));
    BOOST_TEST_REQUIRE(cursor.ordinal() == ordinal);
    BOOST_TEST_REQUIRE(cursor.seek_ordinal(ordinal) == (expected != terms.end()));
    if (expected != terms.end())
      BOOST_TEST_REQUIRE((cursor.term() == *expected));
  }
}

BOOST_AUTO_TEST_CASE(packed_numbers_of_every_width_unpack_as_they_were) {
  for (unsigned bits = 0; bits < 32; ++bits) {
    std::mt19937 random{bits};
    std::array<std::uint32_t, block_size> numbers{};
    for (std::uint32_t& number : numbers)
      number = static_cast<std::uint32_t>(random() & low_bits(bits));
    std::array<char, block_size * 5> packed{};
    pack(numbers.data(), numbers.size(), bits, packed.data());
    block_array<doc_id> docs;
    kernels::unpack_docs({packed.data(), bits}, block_size, no_doc, docs.data());
    for (std::uint32_t i = 0; i < block_size; ++i) {
      BOOST_TEST_REQUIRE((packed_numbers{packed.data(), bits}[i]) == numbers[i]);
      BOOST_TEST_REQUIRE(docs[i] == no_doc + i - numbers[i]);
    }
  }
}

BOOST_AUTO_TEST_CASE(lengths_round_down_as_in_lucene) {
  BOOST_TEST(decode_norm(encode_norm(40)) == 40U);
  BOOST_TEST(encode_norm(100) == 57);
  BOOST_TEST(decode_norm(57) == 96U);
  BOOST_TEST(decode_norm(encode_norm(1000)) == 984U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

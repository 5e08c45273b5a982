#include "engine/phases/untrusted.hpp"

#include <utility>

#include "engine/base/json.hpp"
#include "engine/base/message.hpp"
#include "engine/suggest/suggest.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t max_count = std::uint64_t{1} << 56;
constexpr std::size_t max_scored_terms = std::size_t{1} << 20;
constexpr std::size_t max_sort_keys = 1024;
constexpr std::uint32_t max_foreign_term_bytes = (std::uint32_t{1} << 24) - 1;

void check_sort_values(schema::SortValues::Reader values, std::uint32_t count) {
  if (values.isTerms())
    return check_terms(values.getTerms(), count);
  expect_sound((values.isReals() && values.getReals().size() == count) ||
                   (values.isIntegers() && values.getIntegers().size() == count) ||
                   (values.isUnsignedKeys() && values.getUnsignedKeys().size() == count),
               "number of sort values");
}

}  // namespace

void expect_sound(bool is_sound, std::string_view what) {
  if (!is_sound)
    throw error{errors::internal, "another node sent an impossible {}", what};
}

void check_terms(schema::Terms::Reader terms, std::uint32_t count) {
  expect_sound(terms.getEnds().size() == count && terms.getMissing().size() == count,
               "number of terms");
  std::uint32_t start = 0;
  for (const std::uint32_t end : terms.getEnds()) {
    expect_sound(
        start <= end && end - start <= max_foreign_term_bytes && end <= terms.getBytes().size(),
        "offset of a term");
    start = end;
  }
}

void check_statistics(schema::Statistics::Reader numbers) {
  std::size_t entries = numbers.getFields().size();
  for (const auto field : numbers.getFields()) {
    entries += field.getTerms().size();
    expect_sound(entries <= max_scored_terms, "number of terms");
    expect_sound(field.getDocCount() <= max_count && field.getTokenCount() <= max_count,
                 "count for a field");
    for (const auto term : field.getTerms())
      expect_sound(term.getDocCount() <= field.getDocCount(), "count for a term");
  }
}

void check_hit(std::string_view hit, json_document& parsed) {
  try {
    expect_sound(hit.ends_with('}') && !parsed.parse(hit).empty(), "hit");
  } catch (const error&) {
    expect_sound(false, "hit");  // The parser's own error would blame the client.
  }
}

void check_hits(schema::FetchResult::Reader hits, std::size_t count) {
  expect_sound(hits.getEnds().size() == count, "number of hits");
  const std::string_view json = as_view(hits.getJson());
  json_document parsed;
  std::uint32_t start = 0;
  for (const std::uint32_t end : hits.getEnds()) {
    expect_sound(start < end && end <= json.size(), "offset of a hit");
    check_hit(json.substr(start, end - start), parsed);
    start = end;
  }
}

void check_answer(schema::GroupsResult::Reader answer, answer_limits /*limits*/) {
  expect_sound(answer.getCount() <= max_count, "number of groups");
  for (const auto groups : {answer.getPassed(), answer.getAll()})
    check_terms(groups, groups.getEnds().size());
}

void check_answer(schema::QueryResult::Reader answer, answer_limits limits) {
  const std::uint32_t count = answer.getHitCount();
  expect_sound(count <= limits.window && answer.getTotal() <= max_count, "number of hits");
  expect_sound(answer.hasFetched() == limits.also_fetch, "kind of result");
  if (limits.also_fetch)
    check_hits(answer.getFetched(), answer.getFetched().getEnds().size());
  expect_sound(!answer.hasSuggestions() || limits.suggest == nullptr ||
                   is_sound_answer(*limits.suggest, answer.getSuggestions()),
               "suggestion");
  if (count == 0)
    return;
  const auto keys = answer.getSortValues();
  expect_sound(keys.size() > 0 && keys.size() <= max_sort_keys, "number of sort keys");
  for (const auto values : keys)
    check_sort_values(values, count);
  if (answer.hasGroups())
    check_terms(answer.getGroups(), count);
}

}  // namespace troupe

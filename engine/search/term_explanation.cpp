#include "engine/search/term_explanation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/query/description.hpp"
#include "engine/search/positions/graph_matcher.hpp"
#include "engine/search/positions/phrase_planner.hpp"
#include "engine/search/term_matcher.hpp"
#include "engine/search/term_pool.hpp"

namespace troupe {
namespace {

/// Above this, a norm stands for several lengths.
constexpr std::uint8_t last_exact_norm = 39;

/// All that a similarity knows of one match.
struct evidence {
  const similarity& model;
  float boost;
  std::span<const std::uint64_t> doc_frequencies;
  explanation frequency;
  std::uint8_t norm;
};

explanation count_of(std::uint64_t count, std::string description) {
  return {static_cast<double>(count), std::move(description), {}, true, true};
}

explanation named_frequency(std::string_view name, float frequency) {
  return {frequency, fmt::format("{}={}", name, java_spelling(frequency))};
}

explanation explain_idf(const similarity& model, std::span<const std::uint64_t> doc_frequencies) {
  const bool is_classic = model.kind() == similarity_kind::classic;
  explanation sum{0, is_classic ? "idf(), sum of:" : "idf, sum of:"};
  for (const std::uint64_t each : doc_frequencies) {
    sum.details.push_back(
        {model.idf(each),
         is_classic ? "idf, computed as log((docCount+1)/(docFreq+1)) + 1 from:"
                    : "idf, computed as log(1 + (N - n + 0.5) / (n + 0.5)) from:",
         {count_of(each, fmt::format("{}, number of documents containing term",
                                     is_classic ? "docFreq" : "n")),
          count_of(model.doc_count(), fmt::format("{}, total number of documents with field",
                                                  is_classic ? "docCount" : "N"))}});
    sum.value += sum.details.back().value;
  }
  return sum.details.size() == 1 ? sum.details[0] : sum;
}

explanation explain_bm25_tf(const evidence& match) {
  const similarity& model = match.model;
  const float impact = static_cast<float>(match.frequency.value) * model.factors()[match.norm];
  return {
      1 - 1 / (1 + impact),
      "tf, computed as freq / (freq + k1 * (1 - b + b * dl / avgdl)) from:",
      {match.frequency,
       {model.parameters().k1, "k1, term saturation parameter"},
       {model.parameters().b, "b, length normalization parameter"},
       {static_cast<double>(decode_norm(match.norm)),
        match.norm > last_exact_norm ? "dl, length of field (approximate)" : "dl, length of field"},
       {model.average_length(), "avgdl, average length of field"}}};
}

explanation explain_score(const evidence& match) {
  const similarity& model = match.model;
  if (model.kind() == similarity_kind::boolean)
    return {match.boost,
            "score(BooleanWeight), computed from:",
            {explanation{match.boost, "boost, query boost"}}};

  const bool is_classic = model.kind() == similarity_kind::classic;
  const auto frequency = static_cast<float>(match.frequency.value);
  explanation idf = explain_idf(model, match.doc_frequencies);
  explanation score{
      model.score(model.curve(match.boost, static_cast<float>(idf.value)), frequency, match.norm),
      fmt::format("score(freq={}), {}", java_spelling(frequency),
                  is_classic ? "product of:" : "computed as boost * idf * tf from:")};
  if (const float boost = model.curve(match.boost, 1).weight; boost != 1)
    score.details.push_back({boost, "boost"});
  score.details.push_back(std::move(idf));
  if (!is_classic) {
    score.details.push_back(explain_bm25_tf(match));
    return score;
  }
  score.details.push_back({std::sqrt(frequency),
                           fmt::format("tf(freq={}), with freq of:", java_spelling(frequency)),
                           {match.frequency}});
  score.details.push_back({classic_field_norm(match.norm), "fieldNorm"});
  return score;
}

/// For a query on one field.
template <class Node>
explanation explain_weight(const Node& node, doc_id doc, const evidence& match) {
  const std::string name = describe(query{node});
  if (node.field->is_unscored)
    return {match.boost, fmt::format("ConstantScore({}){}", name,
                                     match.boost == 1 ? "" : "^" + java_spelling(match.boost))};
  const explanation score = explain_score(match);
  return {score.value,
          fmt::format("weight({} in {}) [PerFieldSimilarity], result of:", name, doc),
          {score}};
}

/// Zero if the document lacks the term.
float frequency_in(segment_planner& in, const field_mapping& field, std::string_view term,
                   doc_id doc) {
  const std::optional<postings> list = in.terms()[field].list(term, in.index());
  if (!list)
    return 0;
  const field_reader& reader = *in.reader(field);
  term_matcher counter{*list, reader.layout().postings >= postings_detail::frequencies,
                       term_scorer::of_frequencies(reader)};
  return score_one(&counter, doc).value_or(0);
}

float frequency_in(segment_planner& in, const term_pool& pool, doc_id doc) {
  float sum = 0;
  for (const term_pool::member& each : pool.members())
    sum += each.weight * frequency_in(in, *each.field, each.term, doc);
  return sum;
}

bool fills_every_position(segment_planner& in, const phrase_query& node, doc_id doc) {
  std::set<std::uint32_t> positions;
  std::set<std::uint32_t> filled;
  for (const phrase_term& each : node.terms) {
    positions.insert(each.position);
    if (frequency_in(in, *node.field, each.term, doc) > 0)
      filled.insert(each.position);
  }
  return filled == positions;
}

}  // namespace

explanation explain_node(segment_planner& in, const term_query& node, doc_id doc, float boost) {
  const float frequency = frequency_in(in, *node.field, node.term, doc);
  if (frequency == 0)
    return explanation::mismatch("no matching term");
  field_lookup& field = in.terms()[*node.field];
  const std::uint64_t doc_frequency = field.scored_frequency(field.find(node.term), node);
  return explain_weight(node, doc,
                        {field.model(),
                         boost,
                         {&doc_frequency, 1},
                         {frequency, "freq, occurrences of term within document"},
                         in.reader(*node.field)->norms()[doc]});
}

explanation explain_node(segment_planner& in, const phrase_query& node, doc_id doc, float boost) {
  if (!fills_every_position(in, node, doc))
    return explanation::mismatch("no matching terms");
  const std::optional<float> frequency = score_one(plan_phrase_frequencies(in, node), doc);
  if (!frequency)
    return explanation::mismatch("no matching phrase");
  field_lookup& field = in.terms()[*node.field];
  const doc_frequency_list doc_frequencies = doc_frequencies_of(node, field);
  return explain_weight(
      node, doc,
      {field.model(), boost, doc_frequencies, named_frequency("phraseFreq", *frequency),
       in.reader(*node.field)->norms()[doc]});
}

explanation explain_node(segment_planner& in, const phrase_graph_query& node, doc_id doc,
                         float boost) {
  const std::optional<float> frequency = score_one(plan_graph_frequencies(in, node), doc);
  if (!frequency)
    return explanation::mismatch("no matching phrase");
  const doc_frequency_list doc_frequencies = doc_frequencies_of(node, in.terms());
  return explain_weight(
      node, doc,
      {in.terms()[*node.field].model(), boost, doc_frequencies,
       named_frequency("phraseFreq", *frequency), in.reader(*node.field)->norms()[doc]});
}

explanation explain_node(segment_planner& in, const synonym_query& node, doc_id doc, float boost) {
  const term_pool pool{in, node};
  const float frequency = frequency_in(in, pool, doc);
  if (frequency == 0)
    return explanation::mismatch("no matching term");
  const std::uint64_t doc_frequency = pool.doc_frequency();
  return explain_weight(node, doc,
                        {pool.model(),
                         boost,
                         {&doc_frequency, 1},
                         named_frequency("termFreq", frequency),
                         pool.norm(doc)});
}

explanation explain_node(segment_planner& in, const combined_query& node, doc_id doc, float boost) {
  const term_pool pool{in, node};
  const float frequency = frequency_in(in, pool, doc);
  if (frequency == 0)
    return explanation::mismatch("no matching term");
  const std::uint64_t doc_frequency = pool.doc_frequency();
  const explanation score = explain_score({pool.model(),
                                           boost,
                                           {&doc_frequency, 1},
                                           named_frequency("termFreq", frequency),
                                           pool.norm(doc)});
  return {score.value,
          fmt::format("weight({} in {}), result of:", describe(query{node}), doc),
          {score}};
}

}  // namespace troupe

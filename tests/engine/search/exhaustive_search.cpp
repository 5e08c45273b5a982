#include "tests/engine/search/exhaustive_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>

#include "engine/index/format/norms.hpp"
#include "engine/search/positions/interval_finder.hpp"
#include "engine/search/positions/phrase_counter.hpp"
#include "engine/search/positions/work_limit.hpp"

namespace troupe {
namespace {

using model_field = model_document::field;

const model_field* field_of(const model_document& document, const field_mapping* field) {
  const auto found = document.fields.find(field);
  return found == document.fields.end() ? nullptr : &found->second;
}

bool is_counted(const field_mapping* field) {
  return field->layout.postings != postings_detail::documents;
}

std::uint32_t length_of(const model_field& own, const field_mapping* field) {
  return is_counted(field) ? own.token_count : static_cast<std::uint32_t>(own.terms.size());
}

/// Of any of the terms, ascending.
std::vector<std::uint32_t> positions_of(const model_field* own,
                                        const std::vector<std::string>& terms) {
  std::vector<std::uint32_t> all;
  for (const std::string& term : terms)
    if (own != nullptr && own->terms.contains(term))
      all.insert(all.end(), own->terms.at(term).begin(), own->terms.at(term).end());
  std::sort(all.begin(), all.end());
  return all;
}

float phrase_frequency(const model_field& own, const phrase_query& node) {
  std::map<std::uint32_t, std::vector<std::string>> slots;
  for (const phrase_term& each : node.terms)
    slots[each.position - node.terms[0].position].push_back(each.term);
  std::map<std::uint32_t, std::vector<std::uint32_t>> positions;
  for (const auto& [offset, terms] : slots)
    if ((positions[offset] = positions_of(&own, terms)).empty())
      return 0;
  if (node.slop == 0) {
    return static_cast<float>(std::ranges::count_if(positions[0], [&](std::uint32_t start) {
      return std::ranges::all_of(positions, [start](const auto& slot) {
        return std::ranges::binary_search(slot.second, start + slot.first);
      });
    }));
  }
  // The counter has tests of its own. Here it sees every document, unfiltered.
  phrase_counter counter{node};
  for (std::size_t slot = 0; slot < counter.slot_count(); ++slot)
    counter.positions(slot) = positions[static_cast<std::uint32_t>(counter.offset(slot))];
  work_limit limit;
  return counter.count(limit);
}

/// The formulas of the three similarities.
struct weighing {
  void add_idf(double with) {
    idf += static_cast<float>(options.kind == similarity_kind::classic
                                  ? std::log((docs + 1) / (with + 1)) + 1
                                  : std::log(1 + (docs - with + 0.5) / (with + 0.5)));
  }

  [[nodiscard]] std::optional<float> score(float frequency, std::uint32_t true_length) const {
    if (frequency == 0)
      return std::nullopt;
    const auto length = static_cast<float>(decode_norm(encode_norm(true_length)));
    if (options.kind == similarity_kind::boolean)
      return boost;
    if (options.kind == similarity_kind::classic)
      return std::sqrt(frequency) * (boost * static_cast<float>(idf)) *
             static_cast<float>(1 / std::sqrt(static_cast<double>(length)));
    const float k1 = options.bm25.k1;
    const float b = options.bm25.b;
    const float weight = boost * (1 + k1) * static_cast<float>(idf);
    const float inverse = 1 / (k1 * ((1 - b) + b * length / static_cast<float>(tokens / docs)));
    return weight - weight / (1 + frequency * inverse);
  }

  similarity_options options;
  float boost;
  double docs = 0;
  double tokens = 0;
  double idf = 0;
};

class scorer {
public:
  scorer(const std::vector<model_document>& documents, float boost)
      : documents_(documents), boost_(boost) {}

  all_scores operator()(const match_none_query& /*node*/) const {
    return all_scores(documents_.size());
  }
  all_scores operator()(const match_all_query& /*node*/) const {
    all_scores scores(documents_.size(), boost_);
    return scores;
  }
  all_scores operator()(const term_query& node) const {
    return (*this)(synonym_query{node.field, {node.term}});
  }

  all_scores operator()(const synonym_query& node) const {
    combined_query pooled;
    for (const std::string& term : node.terms)
      pooled.terms.push_back({node.field, term});
    return (*this)(pooled);
  }

  /// The terms are in the order of their fields' names.
  all_scores operator()(const combined_query& node) const {
    std::vector<boosted_term> fields = node.terms;
    const auto same = [](const auto& left, const auto& right) { return left.field == right.field; };
    fields.erase(std::unique(fields.begin(), fields.end(), same), fields.end());
    weighing all{fields[0].field->similarity, boost_};
    for (const boosted_term& each : fields) {
      const weighing own = weighing_of(each.field);
      all.docs = std::max(all.docs, own.docs);
      all.tokens = std::floor(all.tokens + each.boost * own.tokens);
    }
    double commonest = 0;
    for (const boosted_term& each : node.terms)
      commonest = std::max(commonest, docs_with(each.field, each.term));
    all.add_idf(commonest);

    all_scores scores;
    for (const model_document& document : documents_) {
      float frequency = 0;
      for (const boosted_term& each : node.terms) {
        const model_field* own = field_of(document, each.field);
        if (own != nullptr && own->terms.contains(each.term))
          frequency +=
              each.boost *
              static_cast<float>(is_counted(each.field) ? own->terms.at(each.term).size() : 1);
      }
      float length = 0;
      for (const boosted_term& each : fields)
        if (const model_field* own = field_of(document, each.field);
            own != nullptr && each.field->layout.norms)
          length += each.boost *
                    static_cast<float>(decode_norm(encode_norm(length_of(*own, each.field))));
      scores.push_back(
          all.score(frequency, static_cast<std::uint32_t>(std::max(1L, std::lround(length)))));
    }
    return scores;
  }

  all_scores operator()(const phrase_query& node) const {
    weighing all = weighing_of(node.field);
    for (const phrase_term& each : node.terms)
      if (const double with = docs_with(node.field, each.term); with > 0)
        all.add_idf(with);
    return map_fields(node.field, [&](const model_field& own) {
      return all.score(phrase_frequency(own, node), own.token_count);
    });
  }

  all_scores operator()(const intervals_query& node) const {
    interval_finder finder{*node.rule};
    return map_fields(node.field, [&](const model_field& own) {
      std::vector<std::uint32_t> positions;
      const auto read = [&](std::size_t leaf) -> std::span<const std::uint32_t> {
        return positions = positions_of(&own, finder.leaves()[leaf]->terms);
      };
      work_limit limit;
      float frequency = 0;
      for (const interval& each : finder.find(read, limit)) {
        const auto excess = static_cast<double>(each.length() - least_length(*node.rule));
        frequency = static_cast<float>(frequency + 1 / std::max(excess + 1, 1.0));
      }
      return frequency > 0 ? std::optional{boost_ * (1 - 1 / (1 + frequency))} : std::nullopt;
    });
  }

  all_scores operator()(const dis_max_query& node) const {
    const std::vector<total> all = totals(node.clauses);
    all_scores scores(documents_.size());
    for (std::size_t doc = 0; doc < scores.size(); ++doc)
      if (const total& own = all[doc]; own.matches > 0)
        scores[doc] = static_cast<float>(own.best + (own.sum - own.best) * node.tie_breaker);
    return scores;
  }

  all_scores operator()(const boosting_query& node) const {
    all_scores scores = score_everything(documents_, node.clauses[0]);
    const all_scores demoted = score_everything(documents_, node.clauses[1]);
    for (std::size_t doc = 0; doc < scores.size(); ++doc)
      if (scores[doc])
        scores[doc] = static_cast<float>(double{*scores[doc]} *
                                         (demoted[doc] ? node.negative_boost : 1) * boost_);
    return scores;
  }

  template <class Node>
  all_scores operator()(const Node& /*node*/) const {
    throw std::logic_error{"this kind of query has its twin elsewhere"};
  }

  all_scores operator()(const term_set_query& node) const {
    return where(node.field, [&node](const model_field& own) {
      return std::any_of(node.terms.begin(), node.terms.end(),
                         [&own](const std::string& term) { return own.terms.contains(term); });
    });
  }

  all_scores operator()(const term_range_query& node) const {
    return where(node.field, [&node](const model_field& own) {
      const auto first = own.terms.lower_bound(node.from);
      return first != own.terms.end() && (!node.below || first->first < *node.below);
    });
  }

  all_scores operator()(const number_query& node) const {
    return where(node.field, [&node](const model_field& own) {
      for (const std::int64_t number : own.numbers)
        for (const key_range range : node.ranges)
          if (range.min <= number && number <= range.max)
            return true;
      return false;
    });
  }

  all_scores operator()(const exists_query& node) const {
    return where(node.field, [](const model_field& /*own*/) { return true; });
  }

  all_scores operator()(const constant_score_query& node) const {
    all_scores scores = (*this)(bool_query{{}, node.filter, {}, {}, 0});
    for (std::optional<float>& score : scores)
      if (score)
        score = boost_;
    return scores;
  }

  all_scores operator()(const bool_query& node) const {
    const std::vector<total> must = totals(node.must);
    const std::vector<total> filter = totals(node.filter);
    const std::vector<total> should = totals(node.should);
    const std::vector<total> must_not = totals(node.must_not);
    const bool any_required = !node.must.empty() || !node.filter.empty();
    all_scores scores(documents_.size());
    for (std::size_t doc = 0; doc < scores.size(); ++doc)
      if (must[doc].matches == node.must.size() && filter[doc].matches == node.filter.size() &&
          must_not[doc].matches == 0 && should[doc].matches >= node.minimum_should_match &&
          (any_required || should[doc].matches > 0))
        scores[doc] = static_cast<float>(must[doc].sum) + static_cast<float>(should[doc].sum);
    return scores;
  }

private:
  struct total {
    double sum = 0;
    double best = 0;
    std::size_t matches = 0;
  };

  [[nodiscard]] std::vector<total> totals(const std::vector<query>& clauses) const {
    std::vector<total> all(documents_.size());
    for (const query& clause : clauses) {
      const all_scores scores = score_everything(documents_, clause, boost_);
      for (std::size_t doc = 0; doc < all.size(); ++doc) {
        all[doc].sum += scores[doc].value_or(0);
        all[doc].best = std::max<double>(all[doc].best, scores[doc].value_or(0));
        all[doc].matches += scores[doc] ? 1 : 0;
      }
    }
    return all;
  }

  [[nodiscard]] weighing weighing_of(const field_mapping* field) const {
    return {field->similarity, boost_,
            sum_over(field, [](const auto& own) { return !own.terms.empty(); }),
            sum_over(field, [field](const auto& own) { return length_of(own, field); })};
  }

  [[nodiscard]] double docs_with(const field_mapping* field, const std::string& term) const {
    return sum_over(field, [&term](const auto& own) { return own.terms.count(term); });
  }

  template <class Measure>
  double sum_over(const field_mapping* field, Measure measure) const {
    double sum = 0;
    for (const model_document& document : documents_)
      if (const model_field* own = field_of(document, field))
        sum += static_cast<double>(measure(*own));
    return sum;
  }

  template <class Score>
  all_scores map_fields(const field_mapping* field, Score score) const {
    all_scores scores(documents_.size());
    for (std::size_t doc = 0; doc < scores.size(); ++doc)
      if (const model_field* own = field_of(documents_[doc], field))
        scores[doc] = score(*own);
    return scores;
  }

  template <class Matches>
  all_scores where(const field_mapping* field, Matches matches) const {
    return map_fields(field, [&](const model_field& own) {
      return matches(own) ? std::optional{boost_} : std::nullopt;
    });
  }

  const std::vector<model_document>& documents_;
  float boost_;
};

sort_value value_of(const model_document& document, const field_mapping* field, bool greatest) {
  const model_field* own = field_of(document, field);
  if (own == nullptr)
    return {};
  if (own->numbers.empty())
    return greatest ? own->terms.rbegin()->first : own->terms.begin()->first;
  const auto extremes = std::minmax_element(own->numbers.begin(), own->numbers.end());
  return greatest ? *extremes.second : *extremes.first;
}

struct candidate {
  ranked_hit hit;
  std::vector<sort_value> values;
};

bool sorts_before(const std::vector<sort_value>& left, const std::vector<sort_value>& right,
                  const std::vector<sort_key>& keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (left[i] == right[i])
      continue;
    if (left[i].index() == 0 || right[i].index() == 0)
      return (left[i].index() == 0) == keys[i].missing_first;
    return keys[i].descending ? right[i] < left[i] : left[i] < right[i];
  }
  return false;
}

std::vector<sort_value> values_of(const model_document& document, ranked_hit hit,
                                  const std::vector<sort_key>& keys) {
  std::vector<sort_value> values;
  for (const sort_key& key : keys) {
    if (key.by == sort_key::source::score)
      values.emplace_back(hit.score);
    else if (key.by == sort_key::source::doc)
      values.emplace_back(std::int64_t{hit.doc});
    else if (sort_value own = value_of(document, key.field, key.use_greatest); own.index() != 0)
      values.push_back(std::move(own));
    else
      values.push_back(key.missing);
  }
  return values;
}

}  // namespace

all_scores score_everything(const std::vector<model_document>& documents, const query& wanted,
                            float outer_boost) {
  return std::visit(scorer{documents, outer_boost * wanted.boost}, wanted.node);
}

ranked_hits rank_everything(const std::vector<model_document>& documents, const all_scores& scores,
                            const ranking& order) {
  const std::vector<sort_key> keys = order.sort.empty() ? std::vector<sort_key>(1) : order.sort;
  ranked_hits result;
  std::vector<candidate> matches;
  for (doc_id doc = 0; doc < documents.size(); ++doc) {
    if (!scores[doc] || documents[doc].nested || documents[doc].deleted)
      continue;
    const ranked_hit hit{doc, *scores[doc]};
    matches.push_back({hit, values_of(documents[doc], hit, keys)});
    result.max_score = std::fmax(result.max_score, hit.score);
  }
  result.total = matches.size();
  std::stable_sort(matches.begin(), matches.end(), [&keys](const auto& left, const auto& right) {
    return sorts_before(left.values, right.values, keys);
  });

  std::set<sort_value> groups;
  for (const candidate& each : matches) {
    const sort_value group = value_of(documents[each.hit.doc], order.collapse, false);
    if (order.collapse != nullptr && !groups.insert(group).second)
      continue;
    if (result.hits.size() == order.size || each.hit.score < order.score_floor.value_or(0) ||
        (!order.after.empty() && !sorts_before(order.after, each.values, keys)))
      continue;
    result.hits.push_back(each.hit);
    if (!order.sort.empty())
      result.sort_values.insert(result.sort_values.end(), each.values.begin(), each.values.end());
    if (order.collapse != nullptr)
      result.groups.push_back(group);
  }
  return result;
}

}  // namespace troupe

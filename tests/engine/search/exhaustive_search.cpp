#include "tests/engine/search/exhaustive_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/index/format/norms.hpp"

namespace troupe {
namespace {

using model_field = model_document::field;

const model_field* field_of(const model_document& document, const field_mapping* field) {
  const auto found = document.fields.find(field);
  return found == document.fields.end() ? nullptr : &found->second;
}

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
    return (*this)(phrase_query{node.field, {{node.term, 0}}});
  }

  all_scores operator()(const phrase_query& node) const {
    const bool counted = node.field->layout.postings != postings_detail::documents;
    const auto length_of = [counted](const model_field& field) {
      return counted ? field.token_count : static_cast<std::uint32_t>(field.terms.size());
    };
    const double docs = sum_over(node.field, [](const auto& own) { return !own.terms.empty(); });
    const auto average = static_cast<float>(sum_over(node.field, length_of) / docs);
    double idf = 0;
    for (const phrase_term& each : node.terms) {
      const double with =
          sum_over(node.field, [&each](const auto& own) { return own.terms.count(each.term); });
      idf += static_cast<float>(std::log(1 + (docs - with + 0.5) / (with + 0.5)));
    }
    const float k1 = node.field->similarity.k1;
    const float b = node.field->similarity.b;
    const float weight = boost_ * (1 + k1) * static_cast<float>(idf);
    return map_fields(node.field, [&](const model_field& own) -> std::optional<float> {
      const std::size_t found = occurrences(own, node);
      if (found == 0)
        return std::nullopt;
      const auto length = static_cast<float>(
          node.field->layout.norms ? decode_norm(encode_norm(length_of(own))) : 1);
      const float inverse = 1 / (k1 * ((1 - b) + b * length / average));
      return weight - weight / (1 + static_cast<float>(counted ? found : 1) * inverse);
    });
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
    std::size_t matches = 0;
  };

  [[nodiscard]] std::vector<total> totals(const std::vector<query>& clauses) const {
    std::vector<total> all(documents_.size());
    for (const query& clause : clauses) {
      const all_scores scores = score_everything(documents_, clause, boost_);
      for (std::size_t doc = 0; doc < all.size(); ++doc) {
        all[doc].sum += scores[doc].value_or(0);
        all[doc].matches += scores[doc] ? 1 : 0;
      }
    }
    return all;
  }

  static std::size_t occurrences(const model_field& own, const phrase_query& node) {
    const auto first = own.terms.find(node.terms[0].term);
    if (first == own.terms.end())
      return 0;
    const auto begins_at = [&](std::uint32_t start) {
      return std::all_of(node.terms.begin(), node.terms.end(), [&](const phrase_term& each) {
        const auto found = own.terms.find(each.term);
        return found != own.terms.end() &&
               std::binary_search(found->second.begin(), found->second.end(),
                                  start + each.position - node.terms[0].position);
      });
    };
    return static_cast<std::size_t>(
        std::count_if(first->second.begin(), first->second.end(), begins_at));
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

#include "engine/search/term_pool.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace troupe {
namespace {

using member = term_pool::member;

std::vector<member> members_of(const synonym_query& node) {
  std::vector<member> members;
  members.reserve(node.terms.size());
  for (const std::string& term : node.terms)
    members.push_back({node.field, term, 1});
  return members;
}

/// Lucene adds the fields up in the order of their names.
std::vector<member> members_of(const combined_query& node) {
  std::vector<member> members;
  members.reserve(node.terms.size());
  for (const boosted_term& each : node.terms)
    members.push_back({each.field, each.term, each.boost});
  std::stable_sort(members.begin(), members.end(), [](const member& left, const member& right) {
    return left.field->name < right.field->name;
  });
  return members;
}

template <class Visit>
void for_each_field(const std::vector<member>& members, Visit visit) {
  for (std::size_t i = 0; i < members.size(); ++i)
    if (i == 0 || members[i].field != members[i - 1].field)
      visit(*members[i].field, members[i].weight);
}

similarity model_of(term_lookup& terms, const std::vector<member>& members) {
  if (members.empty())
    return {{}, 0, 0};
  const field_mapping& first = *members.front().field;
  if (members.back().field == &first && members.front().weight == 1)
    return terms[first].model();
  std::uint64_t doc_count = 0;
  double token_count = 0;
  for_each_field(members, [&](const field_mapping& field, float weight) {
    const field_lookup::totals own = terms[field].scored_totals();
    doc_count = std::max(doc_count, own.doc_count);
    token_count = std::floor(token_count + weight * static_cast<double>(own.token_count));
  });
  return {first.similarity, doc_count, static_cast<std::uint64_t>(std::min(token_count, 0x1p63))};
}

}  // namespace

term_pool::term_pool(segment_planner& in, const synonym_query& node)
    : term_pool(in, members_of(node)) {}

term_pool::term_pool(segment_planner& in, const combined_query& node)
    : term_pool(in, members_of(node)) {}

term_pool::term_pool(segment_planner& in, std::vector<member> members)
    : members_(std::move(members)), model_(model_of(in.terms(), members_)) {
  for (const member& each : members_) {
    const field_lookup::term_entry& term = in.terms()[*each.field].find(each.term);
    if (term.doc_frequency > 0)
      doc_frequency_ = std::max(doc_frequency_, term.scored_frequency());
  }
  for_each_field(members_, [&](const field_mapping& field, float weight) {
    if (const field_reader* reader = in.reader(field); reader != nullptr && reader->layout().norms)
      lengths_.push_back({reader->norms(), weight});
  });
}

std::uint8_t term_pool::norm(doc_id doc) const noexcept {
  float length = 0;
  for (const weighted_norms& each : lengths_)
    length += each.weight * static_cast<float>(decode_norm(each.norms[doc]));
  constexpr double longest = std::numeric_limits<std::int32_t>::max();
  return encode_norm(static_cast<std::uint32_t>(std::clamp(length + 0.5, 1.0, longest)));
}

}  // namespace troupe

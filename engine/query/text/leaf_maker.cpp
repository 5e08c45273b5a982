#include "engine/query/text/leaf_maker.hpp"

#include <algorithm>
#include <utility>

#include "engine/query/compound_queries.hpp"
#include "engine/query/text/phrases.hpp"

namespace troupe {

bool leaf_maker::have_positions() const noexcept {
  return std::ranges::all_of(fields_, [](const weighted_field& each) {
    return each.field->layout.postings == postings_detail::positions;
  });
}

query leaf_maker::term(operand value) const {
  if (blend_)
    return blended({&value, 1});
  return leniently(options_.lenient, [&] {
    return options_.edits ? spelled_like(reader_, first_field(), value.text,
                                         options_.spelling.allowing(*options_.edits))
                          : equal_to(first_field(), value, reader_.context());
  });
}

query leaf_maker::prefix(std::string_view text) const {
  return leniently(options_.lenient, [&] { return starting_with(reader_, first_field(), text); });
}

query leaf_maker::synonyms(std::vector<std::string> terms) const {
  if (!blend_)
    return leniently(options_.lenient,
                     [&] { return synonyms_in(reader_, first_field(), std::move(terms)); });
  std::vector<operand> values;
  values.reserve(terms.size());
  for (const std::string& each : terms)
    values.push_back({each});
  return blended(values);
}

query leaf_maker::phrase(std::vector<phrase_term> terms, std::uint32_t slop) const {
  const auto in = [&](const field_mapping& field, std::vector<phrase_term> own) {
    return leniently(options_.lenient, [&] {
      return phrase_in(reader_, {&field, std::move(own), slop});
    });
  };
  if (!blend_)
    return in(first_field(), std::move(terms));
  std::vector<query> phrases;
  for (const weighted_field& each : fields_)
    phrases.push_back(boosted(in(*each.field, terms), each.boost));
  return blend_ == field_blend::combined ? joined(reader_, std::move(phrases), false)
                                         : best_of(reader_, std::move(phrases), tie_breaker_);
}

query leaf_maker::phrase_prefix(std::vector<phrase_term> terms, std::uint32_t slop) const {
  return leniently(options_.lenient, [&] {
    return phrase_prefix_in(reader_, {&first_field(), std::move(terms), slop},
                            options_.spelling.max_expansions);
  });
}

query leaf_maker::blended(std::span<const operand> values) const {
  reader_.count_clauses(values.size() * (fields_.size() - 1));
  return blend_ == field_blend::combined ? combined(values) : crossed(values);
}

query leaf_maker::combined(std::span<const operand> values) const {
  std::vector<query> alternatives;
  for (const operand& value : values) {
    combined_query everywhere;
    for (const weighted_field& each : fields_)
      everywhere.terms.push_back({each.field, std::string{value.text}, each.boost});
    alternatives.push_back({std::move(everywhere)});
  }
  return either_of(reader_, std::move(alternatives));
}

query leaf_maker::crossed(std::span<const operand> values) const {
  reader_.count_clauses(values.size() - 1);
  // Only terms that are scored by their frequencies can be blended. The others stand beside them.
  blended_query blend{{}, blended_query::style::cross_fields, checked_tie_breaker(tie_breaker_)};
  dis_max_query best{{}, tie_breaker_};
  for (const weighted_field& each : fields_) {
    for (const operand& value : values) {
      query made = leniently(options_.lenient,
                             [&] { return equal_to(*each.field, value, reader_.context()); });
      auto* term = std::get_if<term_query>(&made.node);
      if (term != nullptr && !term->field->is_unscored)
        blend.terms.push_back({term->field, std::move(term->term), each.boost});
      else if (made != query{})
        best.clauses.push_back(boosted(std::move(made), each.boost));
    }
  }
  if (!blend.terms.empty())
    best.clauses.push_back({std::move(blend)});
  if (best.clauses.size() <= 1)
    return best.clauses.empty() ? query{} : std::move(best.clauses.front());
  return {std::move(best)};
}

}  // namespace troupe

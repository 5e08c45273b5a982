#include "tests/engine/search/random_search.hpp"

#include <limits>
#include <memory>

#include "engine/query/intervals/rule_algebra.hpp"
#include "engine/query/intervals/text_rules.hpp"

namespace troupe {
namespace {

using limits = std::numeric_limits<std::int64_t>;

const field_mapping* any_term_field(const model_fields& all, dice& random) {
  return random.among({&all.body, &all.note, &all.label, &all.tag, &all.host, &all.code});
}

query random_term(const model_collection& collection, dice& random) {
  const field_mapping* field =
      random.one_in(4) ? any_term_field(collection.fields(), random) : &collection.fields().body;
  return {term_query{field, collection.draw_term(*field, random)}};
}

query random_phrase(const model_collection& collection, dice& random) {
  phrase_query phrase{random.one_in(8) ? &collection.fields().note : &collection.fields().body, {}};
  std::uint32_t position = random.below(2);
  for (std::uint32_t count = random.among({2, 2, 2, 3, 4}); count > 0; --count) {
    phrase.terms.push_back({"w" + std::to_string(random.skewed(40)), position});
    position += random.among({1, 1, 1, 1, 0, 2});
  }
  phrase.slop = random.among({0, 0, 0, 1, 3, 200});
  return {phrase};
}

query random_pool(const model_collection& collection, dice& random) {
  const model_fields& all = collection.fields();
  if (random.one_in(3)) {
    const std::string term = collection.draw_term(all.note, random);
    return {combined_query{{{&all.body, term, random.among({1.0F, 1.5F})},
                            {&all.note, term, random.among({1.0F, 4.0F})}}}};
  }
  synonym_query synonyms{random.one_in(4) ? any_term_field(all, random) : &all.body, {}};
  for (std::uint32_t count = random.among({2, 2, 3, 9}); count > 0; --count)
    synonyms.terms.push_back(collection.draw_term(*synonyms.field, random));
  return {synonyms};
}

interval_rule random_rule(const field_mapping& field, dice& random, int depth) {
  if (depth == 0 || random.one_in(3))
    return term_rule(field, "w" + std::to_string(random.skewed(20)));
  rule_list parts{random_rule(field, random, depth - 1), random_rule(field, random, depth - 1)};
  if (random.one_in(4))
    return either_of(parts);
  if (random.one_in(3)) {
    const auto relation = static_cast<unsigned>(interval_rule::kind::containing) + random.below(8);
    return related_to(static_cast<interval_rule::kind>(relation), parts[0], parts[1]);
  }
  return all_of(parts, static_cast<interval_order>(random.below(3)), random.among({-1, 0, 4}));
}

query random_numbers(const model_collection& collection, dice& random) {
  const model_fields& all = collection.fields();
  number_query numbers{random.among({&all.time, &all.price, &all.price, &all.level}), {}};
  for (std::uint32_t count = random.among({1, 1, 1, 3, 30}); count > 0; --count) {
    const std::int64_t from = collection.draw_number(*numbers.field, random);
    const std::int64_t to = collection.draw_number(*numbers.field, random);
    numbers.ranges.push_back(count > 1 ? key_range{from, from}
                                       : random.among<key_range>({{from, from},
                                                                  {from, to},
                                                                  {from / 2, from / 2 + 500},
                                                                  {from, limits::max()},
                                                                  {limits::min(), to}}));
  }
  return {numbers};
}

query random_leaf(const model_collection& collection, dice& random) {
  const field_mapping* field = any_term_field(collection.fields(), random);
  switch (random.below(20)) {
    case 0:
      return random.one_in(4) ? query{match_none_query{}} : query{match_all_query{}};
    case 1:
      return {exists_query{random.one_in(3) ? &collection.fields().price : field}};
    case 2: {
      term_set_query set{field, {}};
      for (std::uint32_t count = random.among({1, 3, 40}); count > 0; --count)
        set.terms.push_back(collection.draw_term(*field, random));
      return {set};
    }
    case 3: {
      term_range_query range{field, collection.draw_term(*field, random), {}};
      if (!random.one_in(4))
        range.below = random.one_in(2) ? range.from + "5" : collection.draw_term(*field, random);
      return {range};
    }
    case 4:
    case 5:
    case 6:
      return random_numbers(collection, random);
    case 7:
    case 8:
    case 9:
      return random_phrase(collection, random);
    case 10:
    case 11:
      return random_pool(collection, random);
    case 12: {
      const field_mapping& body = collection.fields().body;
      return {
          intervals_query{&body, std::make_shared<interval_rule>(random_rule(body, random, 2))}};
    }
    default:
      return random_term(collection, random);
  }
}

query random_bool(const model_collection& collection, dice& random, int depth) {
  bool_query node;
  const bool only_terms = random.one_in(3);
  const auto add = [&](std::vector<query>& clauses, std::initializer_list<int> counts) {
    for (int count = random.among(counts); count > 0; --count)
      clauses.push_back(only_terms ? random_term(collection, random)
                                   : random_query(collection, random, depth - 1));
  };
  add(node.should, {0, 1, 2, 2, 3, 5, only_terms ? 12 : 4, only_terms ? 45 : 2});
  add(node.must, {0, 0, 0, 1, 1, 2});
  add(node.filter, {0, 0, 0, 1});
  add(node.must_not, {0, 0, 0, 0, 1, 2});
  node.minimum_should_match = node.should.empty() ? 0 : random.among({0, 0, 0, 1, 1, 2});
  return {node};
}

query random_rivals(const model_collection& collection, dice& random, int depth) {
  std::vector<query> clauses;
  const bool demotes = random.one_in(3);
  for (std::uint32_t count = demotes ? 2 : random.among({2, 2, 3, 6}); count > 0; --count)
    clauses.push_back(random_query(collection, random, depth - 1));
  if (demotes)
    return {boosting_query{clauses, random.among({0.0F, 0.4F, 2.5F})}};
  return {dis_max_query{clauses, random.among({0.0F, 0.0F, 0.3F, 0.9F, 1.0F})}};
}

sort_key random_key(const model_collection& collection, dice& random) {
  const model_fields& all = collection.fields();
  sort_key key;
  key.descending = random.one_in(2);
  if (random.one_in(4)) {
    key.by = random.one_in(3) ? sort_key::source::doc : sort_key::source::score;
    return key;
  }
  key.by = sort_key::source::field;
  key.field = random.among({&all.time, &all.price, &all.level, &all.tag, &all.host});
  key.use_greatest = random.one_in(2);
  key.missing_first = random.one_in(2);
  if (key.field->layout.column == column_kind::numbers)
    key.missing = random.among({limits::min(), limits::max(), std::int64_t{7}});
  else if (random.one_in(3))
    key.missing = collection.draw_term(*key.field, random) + (random.one_in(2) ? "x" : "");
  return key;
}

}  // namespace

query random_query(const model_collection& collection, dice& random, int depth) {
  query made;
  if (depth == 0 || random.one_in(depth == 1 ? 1 + random.below(2) : 4))
    made = random_leaf(collection, random);
  else if (random.one_in(12))
    made.node = constant_score_query{{random_query(collection, random, depth - 1)}};
  else if (random.one_in(3))
    made = random_rivals(collection, random, depth);
  else
    made = random_bool(collection, random, depth);
  made.boost = random.one_in(6) ? random.among({0.0F, 0.3F, 2.0F, 17.5F}) : 1;
  return made;
}

ranking random_ranking(const model_collection& collection, dice& random) {
  ranking order;
  order.size = random.among({0, 1, 3, 10, 10, 10, 100, 1500});
  order.count_up_to = random.among<std::uint64_t>({0, 20, 3000, ranking::count_all});
  for (int keys = random.among({0, 0, 0, 1, 1, 2}); keys > 0; --keys)
    order.sort.push_back(random_key(collection, random));
  if (random.one_in(6))
    order.collapse = random.among({&collection.fields().host, &collection.fields().level});
  order.track_scores = random.one_in(5);
  return order;
}

}  // namespace troupe

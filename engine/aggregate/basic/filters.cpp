#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/aggregate/basic/filter_collector.hpp"
#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

constexpr std::size_t max_listed_filters = 10'000;
constexpr std::size_t max_matrix_filters = 256;

using clause_list = std::vector<const json_value*>;

/// Named filters are put in the order of their names.
clause_list read_filter_list(const definition& given, const json_value* listed, std::size_t most) {
  if (listed == nullptr || listed->empty())
    throw error{errors::illegal_argument, "[filters] cannot be empty."};
  if (listed->size() > most)
    throw error{errors::illegal_argument,
                "Number of filters is too large, must be less than or equal to: [{}] but was [{}].",
                most, listed->size()};
  clause_list clauses;
  for (const json_value& clause : *listed) {
    given.check_query(clause);
    clauses.push_back(&clause);
  }
  if (listed->is(json_kind::object))
    std::ranges::sort(clauses, {}, &json_value::key);
  return clauses;
}

std::string key_member_of(std::string_view label) {
  std::string members;
  json_writer{members}.key("key").string(label);
  return members;
}

class filter_aggregation final : public single_bucket_aggregation {
public:
  explicit filter_aggregation(const definition& given) : clause_{&given.body} {
    given.check_query(given.body);
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return make_filter_collector(*this, clause_, further_slots::none, shard);
  }

private:
  std::array<const json_value*, 1> clause_;
};

struct filters_options {
  [[nodiscard]] further_slots further() const noexcept {
    return other_key ? further_slots::others : further_slots::none;
  }
  [[nodiscard]] std::uint32_t slots() const noexcept {
    return slots_for_filters(clauses.size(), further());
  }

  clause_list clauses;
  bool are_named = false;
  bool is_keyed = true;
  /// Nothing without a bucket for the other documents.
  std::optional<std::string_view> other_key;
};

filters_options read_filters_options(const definition& given) {
  filters_options options;
  const json_value* listed = nullptr;
  std::optional<bool> has_others;
  for (const json_value& option : given.body.as_object()) {
    if (option.key() == "filters" && !option.is_scalar())
      listed = &option;
    else if (option.key() == "other_bucket")
      has_others = option.as_bool();
    else if (option.key() == "other_bucket_key")
      options.other_key = option.as_text();
    else if (option.key() == "keyed")
      options.is_keyed = option.as_bool();
    else
      given.refuse(option);
  }
  options.clauses = read_filter_list(given, listed, max_listed_filters);
  options.are_named = listed->is(json_kind::object);
  if (has_others.value_or(options.other_key.has_value()))
    options.other_key = options.other_key.value_or("_other_");
  else
    options.other_key.reset();
  return options;
}

class filters_merger final : public slot_merger {
public:
  filters_merger(const filters_options& options, merge_scope& scope)
      : slot_merger(scope, options.slots()), options_(options) {}

private:
  [[nodiscard]] std::string label_of(std::uint32_t slot) const {
    if (slot == options_.clauses.size())
      return std::string{options_.other_key.value_or("")};
    return options_.are_named ? std::string{options_.clauses[slot]->key()} : std::to_string(slot);
  }

  finished finish(bucket_id owner) override {
    search->count_buckets(options_.slots());
    const bool is_keyed = options_.are_named && options_.is_keyed;
    finished made{.listed = is_keyed ? finished::listing::keyed : finished::listing::array};
    for (std::uint32_t slot = 0; slot < options_.slots(); ++slot) {
      finished_bucket& bucket = made.buckets.emplace_back(finish_slot(owner, slot));
      bucket.label = label_of(slot);
      if (options_.are_named && !is_keyed)
        bucket.members = key_member_of(bucket.label);
    }
    return made;
  }

  const filters_options& options_;
};

class filters_aggregation final : public aggregation {
public:
  explicit filters_aggregation(const definition& given)
      : aggregation(shape::buckets), options_(read_filters_options(given)) {}

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return make_filter_collector(*this, options_.clauses, options_.further(), shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<filters_merger>(options_, scope);
  }

private:
  filters_options options_;
};

class matrix_merger final : public slot_merger {
public:
  matrix_merger(const clause_list& clauses, std::string_view separator, merge_scope& scope)
      : slot_merger(scope, slots_for_filters(clauses.size(), further_slots::pairs), false),
        clauses_(clauses),
        separator_(separator) {}

private:
  finished finish(bucket_id owner) override {
    finished made{.listed = finished::listing::array};
    std::uint32_t next_slot = 0;
    const auto take_slot = [&](auto... label_parts) {
      const std::uint32_t slot = next_slot++;
      if (count_in(owner, slot) == 0)
        return;
      search->count_buckets(1);
      search->memory.take(2 * (label_parts.size() + ...));
      finished_bucket& bucket = made.buckets.emplace_back(finish_slot(owner, slot));
      (bucket.label.append(label_parts), ...);
      bucket.members = key_member_of(bucket.label);
    };
    for (const json_value* clause : clauses_)
      take_slot(clause->key());
    for (std::size_t first = 0; first < clauses_.size(); ++first)
      for (std::size_t second = first + 1; second < clauses_.size(); ++second)
        take_slot(clauses_[first]->key(), separator_, clauses_[second]->key());
    std::ranges::stable_sort(made.buckets, {}, &finished_bucket::label);
    return made;
  }

  const clause_list& clauses_;
  std::string_view separator_;
};

class matrix_aggregation final : public aggregation {
public:
  explicit matrix_aggregation(const definition& given) : aggregation(shape::buckets) {
    const json_value* listed = nullptr;
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "filters")
        listed = &option.as_object();
      else if (option.key() == "separator")
        separator_ = option.as_text();
      else
        given.refuse(option);
    }
    clauses_ = read_filter_list(given, listed, max_matrix_filters);
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return make_filter_collector(*this, clauses_, further_slots::pairs, shard);
  }
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<matrix_merger>(clauses_, separator_, scope);
  }

private:
  clause_list clauses_;
  std::string_view separator_ = "&";
};

}  // namespace

std::unique_ptr<aggregation> read_filter(const definition& given) {
  return std::make_unique<filter_aggregation>(given);
}

std::unique_ptr<aggregation> read_filters(const definition& given) {
  return std::make_unique<filters_aggregation>(given);
}

std::unique_ptr<aggregation> read_adjacency_matrix(const definition& given) {
  return std::make_unique<matrix_aggregation>(given);
}

}  // namespace troupe::aggregate

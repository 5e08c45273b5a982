#include "engine/phases/group_survey.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/index/format/field_reader.hpp"
#include "engine/phases/collapse.hpp"
#include "engine/phases/hit_selection.hpp"
#include "engine/phases/search_result.hpp"
#include "engine/phases/sort_column.hpp"
#include "engine/phases/untrusted.hpp"
#include "engine/search/searcher.hpp"
#include "engine/search/sort_reader.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_groups = 2'000'000;
constexpr std::size_t max_group_bytes = std::size_t{128} << 20;
constexpr std::uint32_t first_survey_size = 256;

void check_size(std::size_t groups, std::size_t bytes) {
  if (groups > max_groups || bytes > max_group_bytes)
    throw error{errors::illegal_argument,
                "[collapse] can count or page past at most [{}] groups, whose values take at most "
                "[{}] bytes",
                max_groups, max_group_bytes};
}

[[noreturn]] void refuse_to_go_on() {
  throw error{errors::search_timeout, "Time exceeded before all collapsed groups were known"};
}

/// The distinct values that some documents have for a field.
class distinct_values {
public:
  distinct_values(const view& documents, const field_mapping& field)
      : documents_(documents), field_(field) {}

  /// Batches come in the order of their segments.
  void add(const match_batch& batch) {
    if (batch.segment != segment_)
      begin_segment(batch.segment);
    if (!values_) {
      has_missing_ = has_missing_ || !batch.docs.empty();
      return;
    }
    for (const doc_id doc : batch.docs) {
      const column_values values = (*values_)[doc];
      if (values.empty())
        has_missing_ = true;
      else if (ordinals_)
        ordinals_->insert(static_cast<doc_id>(values[0]));
      else
        keys_.insert(values[0]);
    }
    check_size(keys_.size(), 0);
  }

  [[nodiscard]] std::size_t finish() {
    end_segment();
    return keys_.size() + terms_.size() + (has_missing_ ? 1 : 0);
  }

  /// After `finish`.
  [[nodiscard]] std::vector<sort_value> sorted() const {
    std::vector<sort_value> groups(has_missing_ ? 1 : 0);
    groups.insert(groups.end(), keys_.begin(), keys_.end());
    groups.insert(groups.end(), terms_.begin(), terms_.end());
    std::sort(groups.begin(), groups.end());
    return groups;
  }

private:
  void begin_segment(std::size_t segment) {
    end_segment();
    segment_ = segment;
    reader_ = documents_.segments()[segment].data().field(field_.name);
    values_.reset();
    if (reader_ == nullptr)
      return;
    values_ = reader_->values();
    if (reader_->layout().column == column_kind::ordinals)
      ordinals_.emplace(reader_->terms().term_count());
  }

  void end_segment() {
    if (!ordinals_)
      return;
    term_cursor terms = reader_->terms();
    ordinals_->for_each([&](doc_id ordinal) {
      terms.seek_ordinal(ordinal);
      if (terms_.emplace(terms.term()).second)
        check_size(terms_.size(), bytes_ += terms.term().size());
    });
    ordinals_.reset();
  }

  const view& documents_;
  const field_mapping& field_;
  std::optional<std::size_t> segment_;
  const field_reader* reader_ = nullptr;
  std::optional<column> values_;
  std::optional<doc_bitset> ordinals_;
  absl::flat_hash_set<std::int64_t> keys_;
  absl::flat_hash_set<std::string> terms_;
  std::size_t bytes_ = 0;
  bool has_missing_ = false;
};

bool sorts_after(const ranked_hits& ranked, std::size_t rank, const ranking& order,
                 const std::vector<sort_value>& cursor) {
  const sort_value* values = ranked.sort_values.data() + rank * order.sort.size();
  for (std::size_t key = 0; key < order.sort.size(); ++key)
    if (const int sign = compare(values[key], cursor[key], order.sort[key]); sign != 0)
      return sign > 0;
  return false;
}

}  // namespace

void group_set::add(schema::Terms::Reader groups) {
  const auto ends = groups.getEnds();
  const auto missing = groups.getMissing();
  check_terms(groups, ends.size());
  const std::string_view bytes = as_view(groups.getBytes());
  std::uint32_t start = 0;
  for (unsigned place = 0; place < ends.size(); start = ends[place++]) {
    if (missing[place])
      has_missing_ = true;
    else if (values_.emplace(bytes.substr(start, ends[place] - start)).second)
      check_size(values_.size(), bytes_ += ends[place] - start);
  }
}

bool group_set::contains(const sort_value& text) const {
  const auto* value = std::get_if<std::string>(&text);
  return value != nullptr ? values_.contains(*value) : has_missing_;
}

void group_set::write(schema::Terms::Builder out) const {
  std::vector<sort_value> groups(has_missing_ ? 1 : 0);
  groups.insert(groups.end(), values_.begin(), values_.end());
  std::sort(groups.begin(), groups.end());
  write_terms(out, {.values = groups, .first = 0, .stride = 1});
}

void survey_all_groups(const searcher& source, const view& documents, const field_mapping& field,
                       bool is_alone, absl::FunctionRef<bool()> should_stop,
                       schema::GroupsResult::Builder out) {
  distinct_values groups{documents, field};
  const auto add = [&groups](const match_batch& batch) { groups.add(batch); };
  if (!source.for_each_match({.post_filtered = true}, add, should_stop))
    refuse_to_go_on();
  if (const std::size_t count = groups.finish(); is_alone)
    out.setCount(count);
  else
    write_groups(out.initAll(), field, groups.sorted());
}

void survey_passed_groups(const searcher& source, ranking order,
                          absl::FunctionRef<bool()> should_stop, schema::Terms::Builder out) {
  const std::vector<sort_value> cursor = std::exchange(order.after, {});
  order.count_up_to = 0;
  order.track_scores = false;
  for (order.size = first_survey_size;;
       order.size = std::min<std::uint32_t>(order.size * 8, max_groups + 1)) {
    ranked_hits best = source.rank(order, should_stop);
    if (best.stopped)
      refuse_to_go_on();
    std::size_t passed = best.hits.size();
    while (passed > 0 && sorts_after(best, passed - 1, order, cursor))
      --passed;
    check_size(passed, 0);
    if (passed < order.size) {
      best.groups.resize(passed);
      return write_groups(out, *order.collapse, best.groups);
    }
  }
}

ranked_hits rank_further_groups(const searcher& source, ranking order, const group_set& passed,
                                absl::FunctionRef<bool()> should_stop) {
  const std::vector<sort_value> cursor = std::exchange(order.after, {});
  const std::uint32_t wanted = order.size;
  order.size += wanted == 0 ? 0 : static_cast<std::uint32_t>(passed.size());
  const ranked_hits best = source.rank(order, should_stop);
  ranked_hits further = without_hits(best);
  for (std::size_t rank = 0; rank < best.hits.size() && further.hits.size() < wanted; ++rank)
    if (sorts_after(best, rank, order, cursor) &&
        !passed.contains(group_as_text(*order.collapse, best.groups[rank])))
      append_hit(further, best, rank, order.sort.size());
  return further;
}

}  // namespace troupe

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/pipelines/path_pipeline.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"

namespace troupe::aggregate {
namespace {

class bucket_sort_pipeline final : public pipeline {
public:
  explicit bucket_sort_pipeline(const definition& given) {
    name = given.name;
    type = given.body.key();
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "sort" && option.is(json_kind::array))
        for (const json_value& each : option)
          read_criteria(each, given);
      else if (option.key() == "sort")
        read_criteria(option, given);
      else if (option.key() == "from")
        from_ = read_count(option, 0);
      else if (option.key() == "size")
        size_ = read_count(option, 1);
      else if (option.key() == "gap_policy")
        gaps_ = read_gap_policy(option);
      else
        given.refuse(option);
    }
  }

  void check(const surroundings& around) const override {
    if (around.parent == nullptr)
      throw validation_failure(fmt::format(
          "bucket_sort aggregation [{}] must be declared inside of another aggregation", name));
    if (around.parent->form < aggregation::shape::buckets)
      throw validation_failure(fmt::format(
          "bucket_sort aggregation [{}] must be declared inside of a multi-bucket aggregation",
          name));
    if (criteria_.empty() && !size_ && from_ == 0)
      throw validation_failure(
          fmt::format("[{}] is configured to perform nothing. Please set "
                      "either of [sort, size, from] to use bucket_sort",
                      name));
  }

  [[nodiscard]] std::vector<std::string_view> inputs() const override {
    std::vector<std::string_view> paths;
    for (const criterion& each : criteria_)
      paths.push_back(each.path.text());
    return paths;
  }

  void run_within(finished& parent, merge_scope& scope) const override {
    std::vector<finished_bucket>& buckets = parent.buckets;
    if (!criteria_.empty())
      sort(buckets, scope.memory);
    buckets.erase(buckets.begin(),
                  buckets.begin() + static_cast<std::ptrdiff_t>(std::min(from_, buckets.size())));
    if (size_ && *size_ < buckets.size())
      buckets.resize(*size_);
  }

private:
  struct criterion {
    [[nodiscard]] bool is_key() const noexcept { return path.text() == "_key"; }

    bucket_path path;
    bool descends = false;
  };

  static constexpr std::size_t max_criteria = 64;

  static std::size_t read_count(const json_value& option, std::int64_t least) {
    const std::int64_t count = option.as_integer();
    if (count < least)
      throw error{errors::illegal_argument, "[{}] must be a {} integer: [{}]", option.key(),
                  least == 0 ? "non-negative" : "positive", count};
    return static_cast<std::size_t>(count);
  }

  static bool is_descending(const json_value& order) {
    const std::string_view text = order.as_text();
    if (text == "desc" || text == "DESC")
      return true;
    if (text != "asc" && text != "ASC")
      throw error{errors::illegal_argument, "Unknown SortOrder [{}]", text};
    return false;
  }

  void read_criteria(const json_value& item, const definition& given) {
    if (item.is_scalar())
      criteria_.push_back({bucket_path{item.as_text()}});
    else
      for (const json_value& member : item.as_object()) {
        criteria_.push_back(
            {bucket_path{member.key()}, member.is_scalar() && is_descending(member)});
        for (const json_value& option : member) {
          if (option.key() != "order")
            given.refuse(option);
          criteria_.back().descends = is_descending(option);
        }
      }
    if (criteria_.size() > max_criteria)
      throw error{errors::illegal_argument,
                  "bucket_sort aggregation [{}] may sort by at most {} paths", name, max_criteria};
  }

  static std::partial_ordering compare_keys(const finished_bucket& left,
                                            const finished_bucket& right) {
    if (std::isnan(left.position) || std::isnan(right.position))
      return left.label <=> right.label;
    return left.position <=> right.position;
  }

  /// Drops the buckets that have a gap for every criterion. Other gaps come last.
  void sort(std::vector<finished_bucket>& buckets, memory_account& memory) const {
    constexpr double gap = std::numeric_limits<double>::quiet_NaN();
    const std::size_t width = criteria_.size();
    counted_vector<double> values(counted_allocator<double>{memory});
    std::vector<std::size_t> kept;
    for (std::size_t place = 0; place < buckets.size(); ++place) {
      bool has_value = false;
      for (const criterion& each : criteria_) {
        values.push_back(each.is_key() ? 0
                                       : each.path.value_in(buckets[place], gaps_).value_or(gap));
        has_value = has_value || !std::isnan(values.back());
      }
      if (has_value)
        kept.push_back(place);
    }
    std::ranges::stable_sort(kept, [&](std::size_t left, std::size_t right) {
      for (std::size_t column = 0; column < width; ++column) {
        const double first = values[left * width + column];
        const double second = values[right * width + column];
        if (std::isnan(first) != std::isnan(second))
          return std::isnan(second);
        const std::partial_ordering order = criteria_[column].is_key()
                                                ? compare_keys(buckets[left], buckets[right])
                                                : first <=> second;
        if (std::is_lt(order) || std::is_gt(order))
          return std::is_gt(order) == criteria_[column].descends;
      }
      return false;
    });
    std::vector<finished_bucket> sorted;
    sorted.reserve(kept.size());
    for (const std::size_t place : kept)
      sorted.push_back(std::move(buckets[place]));
    buckets = std::move(sorted);
  }

  std::vector<criterion> criteria_;
  std::size_t from_ = 0;
  std::optional<std::size_t> size_;
  gap_policy gaps_ = gap_policy::skip;
};

}  // namespace

std::shared_ptr<pipeline> read_bucket_sort(const definition& given) {
  return std::make_shared<bucket_sort_pipeline>(given);
}

}  // namespace troupe::aggregate

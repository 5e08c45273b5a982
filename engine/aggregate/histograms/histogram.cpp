// `histogram` and `date_histogram`, which differ only in their scales.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/aggregate/histograms/step_collector.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/terms/order.hpp"
#include "engine/base/error.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe::aggregate {
namespace {

given_bounds read_given_bounds(const definition& given, const json_value& option) {
  given_bounds bounds;
  for (const json_value& end : option.as_object()) {
    if ((end.key() != "min" && end.key() != "max") || !end.is_scalar())
      given.refuse(end);
    if (!end.is(json_kind::null))
      (end.key() == "min" ? bounds.min : bounds.max) = &end;
  }
  return bounds;
}

class stepped_histogram : public aggregation {
public:
  stepped_histogram() : aggregation(shape::histogram) {}

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  void check() const override { order.check(*this); }

  /// The first is that of an unmapped field.
  [[nodiscard]] virtual std::array<value_family, 4> families() const = 0;
  [[nodiscard]] virtual std::unique_ptr<histogram_scale> make_scale(const value_kind& kind,
                                                                    std::int64_t now) const = 0;

  value_request values;
  histogram_bounds bounds;
  bucket_order order = bucket_order::by_key();
  std::int64_t min_doc_count = 0;
  bool is_keyed = false;

protected:
  /// Reads an option that both types have, and refuses any other.
  void read_shared(const definition& given, const json_value& option) {
    const std::string_view key = option.key();
    if (key == "hard_bounds") {
      bounds.hard = read_given_bounds(given, option);
    } else if (key == "extended_bounds") {
      bounds.extended = read_given_bounds(given, option);
    } else if (key == "order") {
      order = bucket_order::read(option);
    } else if (key == "keyed") {
      is_keyed = option.as_bool();
    } else if (key == "min_doc_count") {
      min_doc_count = option.as_integer();
      if (min_doc_count < 0) {
        throw error{errors::illegal_argument,
                    "[minDocCount] must be greater than or equal to 0. Found [{}] in [{}]",
                    min_doc_count, given.name};
      }
      form = min_doc_count == 0 ? shape::histogram : shape::buckets;
    } else if (!values.read(option)) {
      given.refuse(option);
    }
  }
};

class number_histogram final : public stepped_histogram {
public:
  explicit number_histogram(const definition& given) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "interval")
        interval_ = option.as_double();
      else if (option.key() == "offset")
        offset_ = option.as_double();
      else
        read_shared(given, option);
    }
    values.require_field();
    if (!std::isfinite(interval_) || interval_ <= 0) {
      throw error{errors::illegal_argument, "[interval] must be >0 for histogram aggregation [{}]",
                  given.name};
    }
    if (!std::isfinite(offset_))
      throw error{errors::illegal_argument, "[offset] must be finite in [{}]", given.name};
  }

  [[nodiscard]] std::array<value_family, 4> families() const override {
    return {value_family::number, value_family::date, value_family::boolean, value_family::range};
  }

  [[nodiscard]] std::unique_ptr<histogram_scale> make_scale(const value_kind& kind,
                                                            std::int64_t /*now*/) const override {
    if (kind.family == value_family::range &&
        (kind.type == field_type::date || kind.type == field_type::ip)) {
      throw error{errors::illegal_argument,
                  "Expected numeric range type but found non-numeric range [{}]",
                  kind.type == field_type::ip ? "ip_range" : "date_range"};
    }
    return make_number_scale(interval_, offset_, bounds);
  }

private:
  double interval_ = 0;
  double offset_ = 0;
};

class date_histogram final : public stepped_histogram {
public:
  explicit date_histogram(const definition& given) : rounding_(read_options(given)) {}

  [[nodiscard]] std::array<value_family, 4> families() const override {
    return {value_family::date, value_family::number, value_family::boolean, value_family::range};
  }

  [[nodiscard]] std::unique_ptr<histogram_scale> make_scale(const value_kind& kind,
                                                            std::int64_t now) const override {
    if (kind.family == value_family::range && kind.type != field_type::date) {
      throw error{errors::illegal_argument,
                  "Expected date range type but found another range type in [{}]", values.field};
    }
    // Only an index that has the field knows the format of the bounds.
    const bool knows_format = kind.is_mapped || !values.format.empty();
    const value_printer printer{values, kind};
    try {
      return make_date_scale(rounding_, bounds, printer, now);
    } catch (const error& failure) {
      if (knows_format || kind.has_values || !failure.is(errors::parse))
        throw;
      return make_date_scale(rounding_, {}, printer, now);
    }
  }

private:
  date_rounding read_options(const definition& given) {
    date_interval interval;
    for (const json_value& option : given.body.as_object()) {
      if (!interval.read(option))
        read_shared(given, option);
    }
    values.require_field();
    return interval.rounding(values.zone);
  }

  date_rounding rounding_;
};

class step_merger final : public merger {
public:
  step_merger(const stepped_histogram& request, merge_scope& scope)
      : request_(request),
        scope_(scope),
        kind_(request.values),
        table_(scope.memory),
        counts_(scope.memory) {}

  void begin(partial_reader& in) override {
    has_shards_ = true;
    kind_.add(in);
  }

  void add(bucket_id owner, partial_reader& in) override {
    for (std::size_t left = in.count(); left > 0; --left) {
      const bucket_id bucket = table_.find(owner, in.integer());
      const std::int64_t count = in.integer();
      partial_reader::expect(count >= 0 && count <= std::numeric_limits<std::uint32_t>::max());
      counts_[bucket] += count;
      in.bucket(bucket);
    }
  }

  void seek_proof(std::span<const bucket_id> owners, demands& out) override {
    if (children.empty())
      return;
    counted_vector<bucket_id> shown(scope_.memory);
    for (const bucket_id owner : owners) {
      for (const step_table::entry& each : table_.buckets_of(owner)) {
        if (counts_.of(each.bucket) >= request_.min_doc_count)
          shown.push_back(each.bucket);
      }
    }
    seek_proof_in(shown, out);
  }

private:
  finished finish(bucket_id owner) override {
    finished made{.listed =
                      request_.is_keyed ? finished::listing::keyed : finished::listing::array};
    if (!has_shards_)
      return made;
    if (!scale_)
      scale_ = request_.make_scale(kind_.kind(), scope_.now);
    const counted_vector<step_table::entry> shown = shown_in(owner);
    counted_vector<ranked_bucket> ranked(scope_.memory);
    ranked.reserve(shown.size());
    for (const step_table::entry& each : shown)
      ranked.push_back({each.bucket, counts_.of(each.bucket)});
    const auto key_is_less = [](std::uint32_t left, std::uint32_t right) { return left < right; };
    made.buckets.reserve(shown.size());
    for (const auto place : request_.order.rank(ranked, ranked.size(), key_is_less, children)) {
      finished_bucket bucket = scale_->bucket_at(shown[place].step, kind_.printer());
      bucket.doc_count = ranked[place].doc_count;
      bucket.children = results_in(shown[place].bucket);
      made.buckets.push_back(std::move(bucket));
    }
    return made;
  }

  /// By ascending step, with the empty buckets.
  counted_vector<step_table::entry> shown_in(bucket_id owner) {
    counted_vector<step_table::entry> shown(scope_.memory);
    const auto show = [&](step_table::entry bucket) {
      scope_.count_buckets(1);
      shown.push_back(bucket);
    };
    const bool shows_empty = request_.min_doc_count == 0;
    std::optional<std::int64_t> gap = shows_empty ? scale_->first_shown : std::nullopt;
    const auto fill_before = [&](std::int64_t end) {
      for (std::int64_t step = gap.value_or(end); step < end; step = scale_->next(step))
        show({step, empty_owner});
    };
    for (const step_table::entry& each : table_.buckets_of(owner)) {
      partial_reader::expect(scale_->possible.holds(each.step));
      if (shows_empty) {
        fill_before(each.step);
        gap = scale_->next(each.step);
      }
      if (counts_.of(each.bucket) >= request_.min_doc_count)
        show(each);
    }
    if (scale_->last_shown)
      fill_before(*scale_->last_shown + 1);
    return shown;
  }

  const stepped_histogram& request_;
  merge_scope& scope_;
  merged_kind kind_;
  bool has_shards_ = false;
  std::unique_ptr<histogram_scale> scale_;
  step_table table_;
  bucket_array<std::int64_t> counts_;
};

std::unique_ptr<collector> stepped_histogram::make_collector(shard_scope& shard) const {
  auto reader = std::make_unique<value_reader>(values, *this, families(), shard);
  if (reader->kind().family == value_family::range && values.missing != nullptr)
    throw error{errors::illegal_argument, "Can't apply missing values on a range field"};
  std::unique_ptr<histogram_scale> scale = make_scale(reader->kind(), shard.context.now);
  const bool shows_all = parent == nullptr && min_doc_count <= 1;
  return std::make_unique<step_collector>(shard, std::move(reader), std::move(scale), shows_all);
}

std::unique_ptr<merger> stepped_histogram::make_merger(merge_scope& scope) const {
  return std::make_unique<step_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_histogram(const definition& given) {
  return std::make_unique<number_histogram>(given);
}

std::unique_ptr<aggregation> read_date_histogram(const definition& given) {
  return std::make_unique<date_histogram>(given);
}

}  // namespace troupe::aggregate

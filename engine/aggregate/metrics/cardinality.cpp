#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "engine/aggregate/metrics/distinct_sketch.hpp"
#include "engine/aggregate/metrics/field_metric.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/storage/checksum.hpp"

namespace troupe::aggregate {
namespace {

class cardinality_metric final : public field_metric {
public:
  explicit cardinality_metric(const definition& given) : field_metric(shape::one_number) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "precision_threshold")
        read_threshold(option.as_integer(), given.name);
      else if (option.key() == "execution_hint")
        check_hint(option.as_text());
      else if (option.key() != "rehash" && !values.read(option))
        given.refuse(option);
    }
    values.require_field();
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  std::unique_ptr<merger> make_merger(merge_scope& scope) const override;
  bool is_bulky() const noexcept override { return true; }

  unsigned precision = distinct_sketch::default_precision;

private:
  void read_threshold(std::int64_t threshold, std::string_view own_name) {
    if (threshold < 0) {
      throw error{errors::illegal_argument,
                  "[precisionThreshold] must be greater than or equal to 0. Found [{}] in [{}]",
                  threshold, own_name};
    }
    precision = distinct_sketch::precision_for(threshold);
  }

  static void check_hint(std::string_view hint) {
    constexpr std::array<std::string_view, 6> known{"direct",
                                                    "ordinals",
                                                    "global_ordinals",
                                                    "segment_ordinals",
                                                    "save_time_heuristic",
                                                    "save_memory_heuristic"};
    if (std::ranges::find(known, hint) == known.end()) {
      throw error{errors::illegal_argument,
                  "Invalid execution mode for cardinality aggregation.  Got [{}]", hint};
    }
  }
};

/// Hashes numbers as they come. Of terms it only marks the ordinals, in a row of bits for each
/// owner, and hashes each marked term once at the end of the segment.
class cardinality_collector final : public field_metric_collector {
public:
  cardinality_collector(const cardinality_metric& metric, shard_scope& shard)
      : field_metric_collector(metric, countable_families, shard),
        shard_(shard),
        is_only_segment_(shard.shard_count == 1 && shard.documents.segments().size() == 1),
        sketches_(shard.memory, distinct_sketch{shard.memory, metric.precision}),
        marks_(shard.memory),
        known_hashes_(shard.memory) {}

  void begin_segment(std::size_t index) override {
    values_.open(index);
    if (values_.kind().has_terms())
      row_words_ = std::size_t{values_.ordinal_end()} / 64 + 1;
  }

  void collect(const doc_rows& rows) override {
    if (values_.kind().has_terms())
      collect_terms(rows);
    else if (values_.kind().is_fractional())
      collect_numbers(rows, values_.numbers(rows));
    else
      collect_numbers(rows, values_.keys(rows));
  }

  void end_segment() override {
    if (marks_.size() > row_words_)
      remember_hashes();
    for (bucket_id owner = 0; owner * row_words_ < marks_.size(); ++owner)
      add_marked(owner);
    marks_.clear();
    known_hashes_.clear();
  }

  void write(bucket_id owner, partial_writer& out) override { sketches_.of(owner).write(out); }

private:
  /// 16 MiB of marks, and 32 MiB of hashes.
  static constexpr std::size_t most_mark_words = std::size_t{1} << 21;
  static constexpr std::size_t most_known_hashes = std::size_t{1} << 22;

  template <class Number>
  void collect_numbers(const doc_rows& rows, const row_values<Number>& found) {
    distinct_sketch* sketches = sketches_.up_to(rows.owner_end);
    for_each_value(rows, found, [sketches](bucket_id owner, Number value) {
      sketches[owner].add(scrambled(std::bit_cast<std::uint64_t>(value)));
    });
  }

  void collect_terms(const doc_rows& rows) {
    const row_values<std::int64_t> found = values_.keys(rows);
    const std::size_t words = row_words_;
    const std::size_t marking =
        std::min<std::size_t>(rows.owner_end, std::max<std::size_t>(most_mark_words / words, 1));
    if (marks_.size() < marking * words)
      marks_.resize(marking * words);
    if (marking < rows.owner_end)
      remember_hashes();
    std::uint64_t* marks = marks_.data();
    const auto mark = [](std::uint64_t* row, std::int64_t key) {
      const auto ordinal = static_cast<std::uint64_t>(key);
      row[ordinal / 64] |= std::uint64_t{1} << (ordinal % 64);
    };
    if (rows.owners == nullptr && rows.only_owner < marking) {
      std::uint64_t* row = marks + rows.only_owner * words;
      for (const std::int64_t key : found.values)
        mark(row, key);
      return;
    }
    for_each_value(rows, found, [&](bucket_id owner, std::int64_t key) {
      if (owner < marking)
        mark(marks + owner * words, key);
      else
        sketches_[owner].add(hash_of(static_cast<std::uint32_t>(key)));
    });
  }

  void add_marked(bucket_id owner) {
    distinct_sketch& sketch = sketches_[owner];
    const std::uint64_t* row = marks_.data() + owner * row_words_;
    std::array<std::uint64_t, max_rows> hashes;
    std::size_t filled = 0;
    for (std::size_t word = 0; word < row_words_; ++word) {
      for (std::uint64_t bits = row[word]; bits != 0; bits &= bits - 1)
        hashes[filled++] = hash_of(static_cast<std::uint32_t>(word * 64 + std::countr_zero(bits)));
      if (filled + 64 > hashes.size() || word + 1 == row_words_) {
        shard_.pace->step();
        sketch.add(std::span{hashes}.first(std::exchange(filled, 0)));
      }
    }
  }

  /// Worth it once several owners may ask for the same term.
  void remember_hashes() {
    if (!is_only_segment_ && values_.ordinal_end() <= most_known_hashes)
      known_hashes_.resize(values_.ordinal_end());
  }

  std::uint64_t hash_of(std::uint32_t ordinal) {
    if (is_only_segment_)
      return scrambled(ordinal);
    if (known_hashes_.empty())
      return checksum(values_.term(ordinal), 0);
    std::uint64_t& known = known_hashes_[ordinal];
    if (known == 0)
      known = checksum(values_.term(ordinal), 0);
    return known;
  }

  shard_scope& shard_;
  /// Whether the whole search has one segment, so that an ordinal can stand for its term.
  bool is_only_segment_;
  bucket_array<distinct_sketch> sketches_;
  std::size_t row_words_ = 1;
  counted_vector<std::uint64_t> marks_;
  /// By ordinal, or 0.
  counted_vector<std::uint64_t> known_hashes_;
};

class cardinality_merger final : public field_metric_merger {
public:
  cardinality_merger(const cardinality_metric& metric, merge_scope& scope)
      : field_metric_merger(metric.values),
        sketches_(scope.memory, distinct_sketch{scope.memory, metric.precision}),
        counts_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    sketches_[owner].add(in);
    counts_[owner] = uncounted;
  }
  double number(bucket_id owner, std::string_view /*property*/) override {
    return static_cast<double>(count_of(owner));
  }

private:
  static constexpr std::int64_t uncounted = -1;

  finished finish(bucket_id owner) override { return one_count(count_of(owner)); }

  std::int64_t count_of(bucket_id owner) {
    if (counts_.of(owner) == uncounted)
      counts_[owner] = sketches_.of(owner).count();
    return counts_.of(owner);
  }

  bucket_array<distinct_sketch> sketches_;
  /// Kept because an order asks again and again.
  bucket_array<std::int64_t> counts_;
};

std::unique_ptr<collector> cardinality_metric::make_collector(shard_scope& shard) const {
  return std::make_unique<cardinality_collector>(*this, shard);
}

std::unique_ptr<merger> cardinality_metric::make_merger(merge_scope& scope) const {
  return std::make_unique<cardinality_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_cardinality(const definition& given) {
  return std::make_unique<cardinality_metric>(given);
}

}  // namespace troupe::aggregate

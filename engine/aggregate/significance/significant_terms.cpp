#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/significance/background.hpp"
#include "engine/aggregate/significance/heuristic.hpp"
#include "engine/aggregate/significance/term_counting.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

// `significant_terms` and `significant_text`. Each shard offers the terms that score best by its
// own counts, and the coordinator scores them again by the sums.
namespace troupe::aggregate {
namespace {

struct significance_request {
  [[nodiscard]] std::int64_t offered() const noexcept {
    return std::max(size, shard_size.value_or(2 * (size + size / 2 + 10)));
  }

  counted_field field{};
  /// Set for `significant_text`.
  std::optional<text_options> text{};
  const json_value* background_filter = nullptr;
  significance_heuristic heuristic{};
  std::int64_t size = 10;
  std::optional<std::int64_t> shard_size{};
  std::int64_t min_doc_count = 3;
  std::int64_t shard_min_doc_count = 0;
};

struct scored_bucket {
  double score;
  bucket_id bucket;
};

/// Leaves the best in order. The lower term wins a tie.
void keep_most_significant(std::vector<scored_bucket>& scored, std::int64_t most,
                           const term_buckets& table) {
  const auto end = scored.begin() + std::min<std::int64_t>(most, std::ssize(scored));
  std::ranges::partial_sort(
      scored, end, [&](const scored_bucket& left, const scored_bucket& right) {
        return left.score != right.score ? left.score > right.score
                                         : table.term_in(left.bucket) < table.term_in(right.bucket);
      });
  scored.erase(end, scored.end());
}

std::unique_ptr<term_supplier> foreground_terms(const aggregation& node,
                                                const significance_request& request,
                                                shard_scope& shard) {
  return request.text ? text_terms(request.field.values.field, *request.text, shard)
                      : column_terms(request.field.values, node, shard);
}

class significance_collector final : public term_counting_collector {
public:
  significance_collector(const aggregation& node, const significance_request& request,
                         shard_scope& shard)
      : term_counting_collector(node, request.field, foreground_terms(node, request, shard), shard),
        request_(request),
        background_(request.field.values.field, request.background_filter, node, table_, shard),
        sizes_(shard.memory) {}

  void collect(const doc_rows& rows) override {
    std::uint32_t* const sizes = sizes_.up_to(rows.owner_end);
    for (std::size_t row = 0; row < rows.size(); ++row)
      ++sizes[rows.owner(row)];
    term_counting_collector::collect(rows);
  }

  void write(bucket_id owner, partial_writer& out) override {
    std::vector<scored_bucket> scored;
    for (const bucket_id bucket : table_.buckets_of(owner))
      if (counts_.of(bucket) >= request_.shard_min_doc_count)
        scored.push_back({request_.heuristic.score({counts_.of(bucket), sizes_.of(owner)},
                                                   {usual_count(bucket), background_.size()}),
                          bucket});
    keep_most_significant(scored, request_.offered(), table_);
    const bool has_values = source_->kind().has_values;
    out.integer(has_values ? sizes_.of(owner) : 0);
    out.integer(has_values ? background_.size() : 0);
    out.integer(std::ssize(scored));
    for (const scored_bucket& each : scored) {
      out.bytes(table_.term_in(each.bucket));
      write_bucket(each.bucket, out);
      out.integer(usual_count(each.bucket));
    }
  }

private:
  [[nodiscard]] std::int64_t usual_count(bucket_id bucket) {
    return background_.frequency(table_.number_in(bucket));
  }

  const significance_request& request_;
  background_set background_;
  /// By owner.
  bucket_array<std::uint32_t> sizes_;
};

class significance_merger final : public term_counting_merger {
public:
  significance_merger(const aggregation& reader, const significance_request& request,
                      merge_scope& scope)
      : term_counting_merger(reader, request.field, scope),
        request_(request),
        sizes_(scope.memory),
        owner_backgrounds_(scope.memory),
        bucket_backgrounds_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    sizes_[owner] += read_documents(in);
    owner_backgrounds_[owner].add(in);
    for (std::size_t left = in.count(); left != 0; --left) {
      const bucket_id bucket = read_bucket(owner, in);
      in.bucket(bucket);
      bucket_backgrounds_[bucket].add(in);
    }
  }

private:
  /// Takes each shard's count once, even where the parent has joined buckets.
  struct background_count {
    void add(partial_reader& in) {
      const std::int64_t count = read_documents(in);
      if (std::exchange(last_shard, in.shard()) != in.shard())
        sum += count;
    }

    std::int64_t sum = 0;
    std::uint32_t last_shard = std::numeric_limits<std::uint32_t>::max();
  };

  [[nodiscard]] double score_of(bucket_id owner, bucket_id bucket) const {
    return request_.heuristic.score(
        {counts_.of(bucket), sizes_.of(owner)},
        {bucket_backgrounds_.of(bucket).sum, owner_backgrounds_.of(owner).sum});
  }

  [[nodiscard]] std::vector<bucket_id> chosen(bucket_id owner) override {
    std::vector<scored_bucket> scored;
    for (const bucket_id bucket : table_.buckets_of(owner))
      if (const double score = score_of(owner, bucket);
          score > 0 && counts_.of(bucket) >= request_.min_doc_count)
        scored.push_back({score, bucket});
    keep_most_significant(scored, request_.size, table_);
    std::vector<bucket_id> buckets(scored.size());
    std::ranges::transform(scored, buckets.begin(), &scored_bucket::bucket);
    return buckets;
  }

  [[nodiscard]] finished finish(bucket_id owner) override {
    finished result{.type = has_integers() ? "siglterms" : "sigsterms",
                    .listed = finished::listing::array};
    if (has_values()) {
      json_writer out{result.members};
      out.key("doc_count").integer(sizes_.of(owner));
      out.key("bg_count").integer(owner_backgrounds_.of(owner).sum);
    }
    const std::vector<bucket_id> buckets = chosen(owner);
    scope_.count_buckets(buckets.size());
    for (const bucket_id bucket : buckets) {
      json_writer out{result.buckets.emplace_back(finish_bucket(bucket)).members += ','};
      out.key("score").real(score_of(owner, bucket));
      out.key("bg_count").integer(bucket_backgrounds_.of(bucket).sum);
    }
    return result;
  }

  const significance_request& request_;
  bucket_array<std::int64_t> sizes_;
  bucket_array<background_count> owner_backgrounds_;
  bucket_array<background_count> bucket_backgrounds_;
};

class significance_aggregation final : public aggregation {
public:
  significance_aggregation(const definition& given, std::optional<text_options> text)
      : aggregation(shape::buckets), request_{.text = std::move(text)} {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "background_filter") {
        given.check_query(option);
        request_.background_filter = &option;
      } else if (!read_threshold(option, given) && !request_.heuristic.read(option, given) &&
                 !(request_.text ? read_text_option(option) : read_terms_option(option))) {
        given.refuse(option);
      }
    }
    request_.field.check();
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<significance_collector>(*this, request_, shard);
  }
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<significance_merger>(*this, request_, scope);
  }
  void check() const override {
    if (request_.text && !children.empty())
      throw error{errors::illegal_argument,
                  "Aggregator [{}] of type [{}] cannot accept sub-aggregations", name, type};
  }
  [[nodiscard]] bool needs_every_shard() const noexcept override { return true; }

private:
  bool read_threshold(const json_value& option, const definition& given) {
    const auto at_least = [&](std::int64_t least) {
      const std::int64_t number = option.as_integer();
      if (number < least)
        throw error{errors::illegal_argument,
                    "[{}] must be greater than {}0. Found [{}] in [{}]",
                    option.key(),
                    least == 0 ? "or equal to " : "",
                    number,
                    given.name};
      return std::min<std::int64_t>(number, std::numeric_limits<std::int32_t>::max());
    };
    if (option.key() == "size")
      request_.size = at_least(1);
    else if (option.key() == "shard_size")
      request_.shard_size = at_least(1);
    else if (option.key() == "min_doc_count")
      request_.min_doc_count = at_least(0);
    else if (option.key() == "shard_min_doc_count")
      request_.shard_min_doc_count = at_least(0);
    else
      return false;
    return true;
  }

  bool read_terms_option(const json_value& option) {
    return option.key() == "execution_hint" || request_.field.read(option);
  }

  bool read_text_option(const json_value& option) {
    const std::string_view key = option.key();
    if (key == "source_fields")
      request_.text->source_fields = option.as_texts();
    else if (key == "filter_duplicate_text")
      request_.text->drops_duplicates = option.as_bool();
    else
      return (key == "field" || key == "include" || key == "exclude") &&
             request_.field.read(option);
    return true;
  }

  significance_request request_;
};

}  // namespace

std::unique_ptr<aggregation> read_significant_terms(const definition& given) {
  return std::make_unique<significance_aggregation>(given, std::nullopt);
}

std::unique_ptr<aggregation> read_significant_text(const definition& given) {
  return std::make_unique<significance_aggregation>(given, text_options{});
}

}  // namespace troupe::aggregate

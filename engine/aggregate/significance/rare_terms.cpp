#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "engine/aggregate/reading.hpp"
#include "engine/aggregate/significance/term_counting.hpp"
#include "engine/base/error.hpp"

// A term that is common on one shard may be rare on another, so shards name all their terms, and
// the answer is exact. Only the rare ones come with sub-aggregations.
namespace troupe::aggregate {
namespace {

class rare_collector final : public term_counting_collector {
public:
  rare_collector(const aggregation& node, const counted_field& field, std::uint32_t most,
                 shard_scope& shard)
      : term_counting_collector(node, field, column_terms(field.values, node, shard), shard),
        most_(most),
        is_whole_(shard.shard_count == 1 && node.parent == nullptr) {}

  void write(bucket_id owner, partial_writer& out) override {
    std::vector<bucket_id> buckets = table_.buckets_of(owner);
    if (is_whole_)
      std::erase_if(buckets, [this](bucket_id bucket) { return counts_.of(bucket) > most_; });
    out.integer(std::ssize(buckets));
    for (const bucket_id bucket : buckets) {
      const bool is_rare = counts_.of(bucket) <= most_;
      out.bytes(table_.term_in(bucket));
      out.integer(counts_.of(bucket));
      out.integer(is_rare ? 1 : 0);
      if (is_rare)
        out.bucket(bucket);
    }
  }

private:
  std::uint32_t most_;
  /// Whether nothing will be added to its counts.
  bool is_whole_;
};

class rare_merger final : public term_counting_merger {
public:
  rare_merger(const aggregation& reader, const counted_field& field, std::uint32_t most,
              merge_scope& scope)
      : term_counting_merger(reader, field, scope), most_(most) {}

  void add(bucket_id owner, partial_reader& in) override {
    for (std::size_t left = in.count(); left != 0; --left) {
      const bucket_id bucket = read_bucket(owner, in);
      if (in.integer() != 0)
        in.bucket(bucket);
    }
  }

private:
  [[nodiscard]] std::vector<bucket_id> chosen(bucket_id owner) override {
    std::vector<bucket_id> buckets = table_.buckets_of(owner);
    std::erase_if(buckets, [this](bucket_id bucket) { return counts_.of(bucket) > most_; });
    std::ranges::sort(buckets, {}, [this](bucket_id bucket) {
      return std::pair{counts_.of(bucket), table_.term_in(bucket)};
    });
    return buckets;
  }

  [[nodiscard]] finished finish(bucket_id owner) override {
    finished result{.type = "sterms", .listed = finished::listing::array};
    if (has_values())
      result.type = has_integers() ? "lrareterms" : "srareterms";
    const std::vector<bucket_id> buckets = chosen(owner);
    scope_.count_buckets(buckets.size());
    for (const bucket_id bucket : buckets)
      result.buckets.push_back(finish_bucket(bucket));
    return result;
  }

  std::uint32_t most_;
};

class rare_aggregation final : public aggregation {
public:
  explicit rare_aggregation(const definition& given) : aggregation(shape::buckets) {
    for (const json_value& option : given.body.as_object()) {
      if (option.key() == "max_doc_count") {
        const std::int64_t most = option.as_integer();
        if (most < 1 || most > 100)
          throw error{errors::illegal_argument, "[max_doc_count] must be {}. Found [{}] in [{}]",
                      most < 1 ? "greater than 0" : "at most 100", most, given.name};
        most_ = static_cast<std::uint32_t>(most);
      } else if (option.key() == "precision") {
        if (option.as_double() < 0.00001)
          throw error{errors::illegal_argument, "[precision] must be greater than 0.00001"};
      } else if (!field_.read(option)) {
        given.refuse(option);
      }
    }
    field_.check();
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    return std::make_unique<rare_collector>(*this, field_, most_, shard);
  }
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override {
    return std::make_unique<rare_merger>(*this, field_, most_, scope);
  }

private:
  counted_field field_;
  std::uint32_t most_ = 1;
};

}  // namespace

std::unique_ptr<aggregation> read_rare_terms(const definition& given) {
  return std::make_unique<rare_aggregation>(given);
}

}  // namespace troupe::aggregate

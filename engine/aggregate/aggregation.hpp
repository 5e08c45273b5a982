#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// An aggregation is three small classes in one file:
//
//   aggregation  what the request says    makes the other two
//   collector    on each shard            takes rows of documents, and writes a partial result
//   merger       on the coordinator       adds partial results as they come, and finishes them
//
// There is one collector and one merger however many buckets the parent has. Each keeps its state
// in arrays by *owner*: the parent's number for a bucket, which is 0 at the top.
namespace troupe {
class json_value;
}

namespace troupe::aggregate {

class collector;
class merger;
class pipeline;
struct merge_scope;
struct shard_scope;

using bucket_id = std::uint32_t;

/// One node of a request's tree. Borrows the request's JSON. Immutable once the tree is read, and
/// any thread may call.
class aggregation {
public:
  enum class shape : std::uint8_t {
    /// Has one number, which a path need not name.
    one_number,
    /// Any other metric.
    metric,
    one_bucket,
    buckets,
    /// Buckets at equal steps, as `derivative` needs.
    histogram,
  };

  explicit aggregation(shape form) noexcept : form(form) {}
  aggregation(const aggregation&) = delete;
  aggregation& operator=(const aggregation&) = delete;
  virtual ~aggregation();

  /// Throws a 400 if it does not fit the shard's index. The caller adds the children's collectors.
  [[nodiscard]] virtual std::unique_ptr<collector> make_collector(shard_scope& shard) const = 0;
  /// The caller adds the children's mergers.
  [[nodiscard]] virtual std::unique_ptr<merger> make_merger(merge_scope& scope) const = 0;

  /// Called once the whole tree is read. Throws a 400 if it does not fit its place there.
  virtual void check() const {}
  /// Whether `merger::number` knows this name.
  [[nodiscard]] virtual bool has_number(std::string_view property) const {
    return form == shape::one_number && (property.empty() || property == "value");
  }
  [[nodiscard]] virtual bool needs_scores() const noexcept { return false; }
  /// Whether a shard without a match can change the answer.
  [[nodiscard]] virtual bool needs_every_shard() const noexcept { return false; }
  /// Whether it keeps far more than a few numbers for an owner, so that a parent with many buckets
  /// had better collect it only for those that win.
  [[nodiscard]] virtual bool is_bulky() const noexcept { return form >= shape::buckets; }

  shape form;
  // The tree's reader sets the rest.
  std::string_view name;
  /// As the request spells it, such as `date_histogram`.
  std::string_view type;
  const json_value* meta = nullptr;
  /// Its place among all the request's aggregations.
  std::uint32_t place = 0;
  /// Null at the top.
  const aggregation* parent = nullptr;
  std::vector<std::unique_ptr<aggregation>> children;
  /// Those among its sub-aggregations, in the order in which to run them.
  std::vector<std::shared_ptr<const pipeline>> pipelines;
};

}  // namespace troupe::aggregate

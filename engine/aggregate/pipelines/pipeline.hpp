#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/aggregate/aggregation.hpp"
#include "engine/aggregate/finished.hpp"

namespace troupe::aggregate {

struct definition;

/// An aggregation that works on the finished results of others. Borrows the request's JSON.
/// Immutable once the tree is read, and any thread may call.
class pipeline {
public:
  /// What stands beside a pipeline in the request.
  struct surroundings {
    /// Null at the top.
    const aggregation* parent;
    std::span<const std::unique_ptr<aggregation>> siblings;
    std::span<const std::shared_ptr<const pipeline>> pipelines;
  };

  pipeline() = default;
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;
  virtual ~pipeline() = default;

  /// Throws a 400 if it does not fit its place.
  virtual void check(const surroundings& around) const = 0;
  /// The paths that it reads.
  [[nodiscard]] virtual std::vector<std::string_view> inputs() const = 0;
  /// A sibling pipeline adds one result to those beside it.
  virtual void run_beside(std::vector<finished>& /*siblings*/, merge_scope& /*scope*/) const {}
  /// A parent pipeline changes the buckets of its parent.
  virtual void run_within(finished& /*parent*/, merge_scope& /*scope*/) const {}

  // `read_pipeline` sets these.
  std::string_view name;
  std::string_view type;
  /// The tree's reader sets this.
  mutable const json_value* meta = nullptr;
};

/// Null if the type is no pipeline. Throws a 400 for one that takes a script.
[[nodiscard]] std::shared_ptr<const pipeline> read_pipeline(const definition& given);

/// Checks the pipelines of one level, once the trees of their `siblings` are whole, and puts each
/// after those that it reads.
void arrange_pipelines(std::vector<std::shared_ptr<const pipeline>>& pipelines,
                       const aggregation* parent,
                       std::span<const std::unique_ptr<aggregation>> siblings);

/// Adds the results of the sibling pipelines to those of the top, or of one bucket.
void run_sibling_pipelines(std::span<const std::shared_ptr<const pipeline>> pipelines,
                           std::vector<finished>& siblings, merge_scope& scope);

/// Runs the parent pipelines on the buckets of `parent`.
void run_parent_pipelines(std::span<const std::shared_ptr<const pipeline>> pipelines,
                          finished& parent, merge_scope& scope);

}  // namespace troupe::aggregate

#include "engine/aggregate/basic/nested.hpp"

#include <array>
#include <optional>
#include <utility>

#include "engine/aggregate/basic/fixed_buckets.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/search/nested_blocks.hpp"

namespace troupe::aggregate {
namespace {

/// Goes from the documents at one path to those at another.
class join_collector : public slot_collector {
public:
  /// Without `to`, the bucket stays empty.
  join_collector(shard_scope& shard, std::string_view from, std::optional<std::string_view> to)
      : slot_collector(shard), from_path_(from), to_path_(to) {}

  void begin_segment(std::size_t index) override {
    slot_collector::begin_segment(index);
    base_ = shard_.documents.base(index);
    blocks_.emplace(shard_.documents.segments()[index].data());
    from_ = blocks_->level_of(from_path_);
    to_ = to_path_ ? blocks_->level_of(*to_path_) : std::nullopt;
  }

  void collect(const doc_rows& rows) final {
    if (!blocks_ || !from_ || !to_)
      return;
    join(rows, *blocks_, *from_, *to_);
    hand_over(rows);
  }

protected:
  virtual void join(const doc_rows& rows, const nested_blocks& blocks, nested_level from,
                    nested_level to) = 0;

  /// Puts `doc` in the bucket of `row`, with that row's score.
  void put_joined(const doc_rows& rows, std::size_t row, doc_id doc) {
    if (size_ == max_rows)
      hand_over(rows);
    docs_[size_] = doc;
    scores_[size_] = rows.scores != nullptr ? rows.scores[row] : 0;
    owners_[size_++] = rows.owner(row);
  }

  doc_id base_ = 0;

private:
  void hand_over(const doc_rows& rows) {
    if (size_ == 0)
      return;
    put({.docs = {docs_.data(), std::exchange(size_, 0)},
         .owners = rows.owners != nullptr ? owners_.data() : nullptr,
         .only_owner = rows.only_owner,
         .owner_end = rows.owner_end,
         .scores = rows.scores != nullptr ? scores_.data() : nullptr});
    shard_.pace->step();
  }

  std::string_view from_path_;
  std::optional<std::string_view> to_path_;
  std::optional<nested_blocks> blocks_;
  std::optional<nested_level> from_;
  std::optional<nested_level> to_;
  std::size_t size_ = 0;
  std::array<doc_id, max_rows> docs_{};
  std::array<bucket_id, max_rows> owners_{};
  std::array<float, max_rows> scores_{};
};

class inward_collector final : public join_collector {
public:
  using join_collector::join_collector;

private:
  void join(const doc_rows& rows, const nested_blocks& blocks, nested_level from,
            nested_level to) override {
    // The rows of one holder go together, so that its documents never descend.
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      const doc_id holder = rows.docs[first];
      while (end < rows.size() && rows.docs[end] == holder)
        ++end;
      for (doc_id doc = blocks.first_held(holder, from); doc < holder; ++doc)
        if (blocks.level_at(doc) == to)
          for (std::size_t row = first; row < end; ++row)
            put_joined(rows, row, doc);
    }
  }
};

class outward_collector final : public join_collector {
public:
  using join_collector::join_collector;

private:
  void join(const doc_rows& rows, const nested_blocks& blocks, nested_level /*from*/,
            nested_level to) override {
    doc_id* const last = last_holders_.up_to(rows.owner_end);
    doc_id holder = blocks.holder_of(rows.docs[0], to);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows.docs[row] > holder)
        holder = blocks.holder_of(rows.docs[row], to);
      if (std::exchange(last[rows.owner(row)], base_ + holder) != base_ + holder)
        put_joined(rows, row, holder);
    }
  }

  /// By the view's numbers. An owner's documents come in order, so only its last can come again.
  bucket_array<doc_id> last_holders_{shard_.memory, no_doc};
};

class join_aggregation : public single_bucket_aggregation {
public:
  explicit join_aggregation(std::string_view path) noexcept : path(path) {}

  std::string_view path;
};

const join_aggregation* join_around(const aggregation& node) noexcept {
  for (const aggregation* above = node.parent; above != nullptr; above = above->parent)
    if (const auto* join = dynamic_cast<const join_aggregation*>(above))
      return join;
  return nullptr;
}

class nested_aggregation final : public join_aggregation {
public:
  using join_aggregation::join_aggregation;

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    const std::string_view from = nested_path_around(*this);
    const bool leads_in = shard.fields.is_nested(path) && !path_below(from, path).empty();
    return std::make_unique<inward_collector>(shard, from,
                                              leads_in ? std::optional{path} : std::nullopt);
  }
};

class reverse_nested_aggregation final : public join_aggregation {
public:
  using join_aggregation::join_aggregation;

  void check() const override {
    if (join_around(*this) == nullptr)
      throw error{errors::illegal_argument,
                  "Reverse nested aggregation [{}] can only be used inside a [nested] aggregation",
                  name};
  }

  std::unique_ptr<collector> make_collector(shard_scope& shard) const override {
    const std::string_view from = nested_path_around(*this);
    const bool leads_out = path == from || !path_below(path, from).empty();
    return std::make_unique<outward_collector>(shard, from,
                                               leads_out ? std::optional{path} : std::nullopt);
  }
};

std::optional<std::string_view> read_join_path(const definition& given) {
  std::optional<std::string_view> path;
  for (const json_value& option : given.body.as_object()) {
    if (option.key() != "path")
      given.refuse(option);
    path = option.as_text();
  }
  return path;
}

}  // namespace

std::string_view nested_path_around(const aggregation& node) noexcept {
  const join_aggregation* join = join_around(node);
  return join != nullptr ? join->path : std::string_view{};
}

std::unique_ptr<aggregation> read_nested(const definition& given) {
  const auto path = read_join_path(given);
  if (!path)
    throw error{errors::parsing, "Missing [path] field for nested aggregation [{}]", given.name};
  return std::make_unique<nested_aggregation>(*path);
}

std::unique_ptr<aggregation> read_reverse_nested(const definition& given) {
  return std::make_unique<reverse_nested_aggregation>(read_join_path(given).value_or(""));
}

}  // namespace troupe::aggregate

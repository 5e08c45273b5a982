// `geohash_grid` and `geotile_grid`.

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "engine/aggregate/keys/cell_grid.hpp"
#include "engine/aggregate/keys/derived_values.hpp"
#include "engine/aggregate/merger.hpp"
#include "engine/aggregate/reading.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

/// Numbers the cells of all owners.
class cell_table {
public:
  explicit cell_table(memory_account& memory)
      : memory_(memory),
        buckets_(bucket_map::allocator_type{memory}),
        entries_(memory),
        newest_(memory, none) {}

  [[nodiscard]] bucket_id bucket_of(bucket_id owner, std::int64_t cell) {
    const auto [found, is_new] =
        buckets_.try_emplace({owner, cell}, static_cast<bucket_id>(entries_.size()));
    if (is_new)
      entries_.push_back({cell, std::exchange(newest_[owner], found->second)});
    return found->second;
  }
  [[nodiscard]] std::int64_t cell_in(bucket_id bucket) const { return entries_[bucket].cell; }

  /// The owner's fullest buckets, in the order of the reply.
  template <class Count>
  [[nodiscard]] counted_vector<bucket_id> fullest(bucket_id owner, std::size_t most,
                                                  const bucket_array<Count>& counts) const {
    counted_vector<bucket_id> all{memory_};
    for (bucket_id bucket = newest_.of(owner); bucket != none; bucket = entries_[bucket].older)
      all.push_back(bucket);
    const auto rank = [&](bucket_id bucket) {
      return std::pair{counts.of(bucket), cell_in(bucket)};
    };
    if (all.size() > most) {
      std::ranges::nth_element(all, all.begin() + static_cast<std::ptrdiff_t>(most), std::greater{},
                               rank);
      all.resize(most);
    }
    std::ranges::sort(all, std::greater{}, rank);
    return all;
  }

private:
  static constexpr bucket_id none = ~bucket_id{0};

  using owned_cell = std::pair<bucket_id, std::int64_t>;
  using bucket_map =
      absl::flat_hash_map<owned_cell, bucket_id, absl::Hash<owned_cell>, std::equal_to<>,
                          counted_allocator<std::pair<const owned_cell, bucket_id>>>;
  struct entry {
    std::int64_t cell;
    /// The bucket that the same owner got before this one.
    bucket_id older;
  };

  memory_account& memory_;
  bucket_map buckets_;
  counted_vector<entry> entries_;
  bucket_array<bucket_id> newest_;
};

class grid_aggregation final : public aggregation {
public:
  grid_aggregation(const definition& given, cell_grid::scheme cells)
      : aggregation(shape::buckets), grid(cells) {
    for (const json_value& option : given.body.as_object()) {
      const std::string_view key = option.key();
      if (key == "size" || key == "shard_size") {
        const std::int64_t count = option.as_integer();
        if (count <= 0 || count > std::numeric_limits<std::int32_t>::max())
          throw error{errors::malformed_json, "[{}] must be greater than 0. Found [{}] in [{}]",
                      key, count, given.name};
        (key == "size" ? size : shard_size) = static_cast<std::size_t>(count);
      } else if (!grid.read(option) && !values.read(option)) {
        given.refuse(option);
      }
    }
    values.require_field();
  }

  [[nodiscard]] std::unique_ptr<collector> make_collector(shard_scope& shard) const override;
  [[nodiscard]] std::unique_ptr<merger> make_merger(merge_scope& scope) const override;

  value_request values;
  cell_grid grid;
  std::size_t size = 10'000;
  /// 0 if it was not given.
  std::size_t shard_size = 0;
};

class grid_collector final : public bucket_collector {
public:
  grid_collector(const grid_aggregation& node, shard_scope& shard)
      : bucket_collector(shard),
        node_(node),
        reader_(node.values, node, std::array{value_family::point}, shard),
        cells_(shard.memory),
        table_(shard.memory) {
    if (std::ranges::any_of(node.children, [](const auto& child) { return child->is_bulky(); }))
      hold_children_back();
  }

  void begin_segment(std::size_t index) override {
    reader_.open(index);
    bucket_collector::begin_segment(index);
  }

  void collect(const doc_rows& rows) override {
    const row_values<std::int64_t> found =
        cells_.of(reader_.keys(rows), [&](std::int64_t key) { return node_.grid.cell_at(key); });
    bucket_id bucket = 0;
    for (std::size_t at = 0; at < found.values.size(); ++at) {
      const std::size_t row = found.row(at);
      // Neighbouring documents are often near each other.
      if (at == 0 || rows.owners != nullptr || found.values[at] != found.values[at - 1])
        bucket = table_.bucket_of(rows.owner(row), found.values[at]);
      put_row(rows, row, bucket);
    }
    flush(rows);
  }

  void write(bucket_id owner, partial_writer& out) override {
    std::size_t most = node_.size;
    if (shard_.shard_count > 1)
      most = node_.shard_size != 0 ? std::max(most, node_.shard_size) : most + most / 2 + 10;
    const auto buckets = table_.fullest(owner, most, counts_);
    out.integer(std::ssize(buckets));
    for (const bucket_id bucket : buckets) {
      out.integer(table_.cell_in(bucket));
      write_bucket(bucket, out);
    }
  }

private:
  const grid_aggregation& node_;
  value_reader reader_;
  derived_values cells_;
  cell_table table_;
};

class grid_merger final : public merger {
public:
  grid_merger(const grid_aggregation& request, merge_scope& scope)
      : request_(request), scope_(scope), table_(scope.memory), counts_(scope.memory) {}

  void add(bucket_id owner, partial_reader& in) override {
    for (std::size_t left = in.count(); left > 0; --left) {
      const bucket_id bucket = table_.bucket_of(owner, in.integer());
      const std::int64_t count = in.integer();
      partial_reader::expect(std::in_range<std::uint32_t>(count));
      counts_[bucket] += count;
      in.bucket(bucket);
    }
  }

  void seek_proof(std::span<const bucket_id> owners, demands& out) override {
    if (children.empty())
      return;
    counted_vector<bucket_id> shown{scope_.memory};
    for (const bucket_id owner : owners)
      for (const bucket_id bucket : table_.fullest(owner, request_.size, counts_))
        shown.push_back(bucket);
    seek_proof_in(shown, out);
  }

private:
  finished finish(bucket_id owner) override {
    const auto shown = table_.fullest(owner, request_.size, counts_);
    scope_.count_buckets(shown.size());
    finished made{.listed = finished::listing::array};
    for (const bucket_id bucket : shown) {
      finished_bucket& one = made.buckets.emplace_back();
      one.label = request_.grid.name_of(table_.cell_in(bucket));
      json_writer{one.members}.key("key").string(one.label);
      one.doc_count = counts_.of(bucket);
      one.children = results_in(bucket);
    }
    return made;
  }

  const grid_aggregation& request_;
  merge_scope& scope_;
  cell_table table_;
  bucket_array<std::int64_t> counts_;
};

std::unique_ptr<collector> grid_aggregation::make_collector(shard_scope& shard) const {
  return std::make_unique<grid_collector>(*this, shard);
}

std::unique_ptr<merger> grid_aggregation::make_merger(merge_scope& scope) const {
  return std::make_unique<grid_merger>(*this, scope);
}

}  // namespace

std::unique_ptr<aggregation> read_geohash_grid(const definition& given) {
  return std::make_unique<grid_aggregation>(given, cell_grid::scheme::geohash);
}

std::unique_ptr<aggregation> read_geotile_grid(const definition& given) {
  return std::make_unique<grid_aggregation>(given, cell_grid::scheme::tile);
}

}  // namespace troupe::aggregate

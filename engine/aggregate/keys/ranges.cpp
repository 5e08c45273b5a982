#include "engine/aggregate/keys/ranges.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/aggregate/merger.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

/// Up to here, a vector pass for each cut beats a binary search for each value.
constexpr std::size_t few_cuts = 16;

/// Each owner has a bucket for every range, side by side.
bucket_id first_range_bucket(bucket_id owner, std::size_t range_count) {
  if ((std::uint64_t{owner} + 1) * range_count >= std::numeric_limits<bucket_id>::max())
    throw error{errors::illegal_argument, "Trying to create too many buckets of ranges"};
  return static_cast<bucket_id>(owner * range_count);
}

written_range read_written_range(const json_value& given, bool takes_mask) {
  written_range range;
  for (const json_value& member : given.as_object()) {
    const std::string_view name = member.key();
    const bool is_mask = takes_mask && name == "mask";
    if (name != "key" && name != "from" && name != "to" && !is_mask)
      throw error{errors::malformed_json, "[range] unknown field [{}]", name};
    if (member.is(json_kind::null))
      continue;
    const std::string_view text = member.as_text();
    if (name == "key")
      range.key = text;
    else if (is_mask)
      range.mask = &member;
    else
      (name == "from" ? range.from : range.to) = &member;
  }
  return range;
}

class ranges_merger final : public merger {
public:
  ranges_merger(const ranges_aggregation& request, merge_scope& scope)
      : request_(request), scope_(scope), kind_(request.values), counts_(scope.memory) {}

  void begin(partial_reader& in) override { kind_.add(in); }

  void add(bucket_id owner, partial_reader& in) override {
    for (std::size_t place = 0; place < request_.ranges.size(); ++place) {
      const bucket_id bucket = bucket_of(owner, place);
      const std::int64_t count = in.integer();
      partial_reader::expect(std::in_range<std::uint32_t>(count));
      counts_[bucket] += count;
      in.bucket(bucket);
    }
  }

  void seek_proof(std::span<const bucket_id> owners, demands& out) override {
    if (children.empty())
      return;
    counted_vector<bucket_id> buckets{scope_.memory};
    for (const bucket_id owner : owners)
      for (std::size_t place = 0; owner != empty_owner && place < request_.ranges.size(); ++place)
        buckets.push_back(bucket_of(owner, place));
    seek_proof_in(buckets, out);
  }

private:
  [[nodiscard]] bucket_id bucket_of(bucket_id owner, std::size_t place) const {
    if (owner == empty_owner)
      return empty_owner;
    return first_range_bucket(owner, request_.ranges.size()) + static_cast<bucket_id>(place);
  }

  finished finish(bucket_id owner) override {
    scope_.count_buckets(request_.ranges.size());
    if (shown_.empty())
      shown_ = request_.show(kind_.kind(), scope_.now);
    finished made{.listed =
                      request_.is_keyed ? finished::listing::keyed : finished::listing::array};
    for (const shown_range& range : shown_) {
      scope_.memory.take(2 * range.key.size() + range.bounds.size());
      std::string members;
      json_writer out{members};
      if (!request_.is_keyed)
        out.key("key").string(range.key);
      if (!range.bounds.empty())
        out.raw(range.bounds);
      const bucket_id bucket = bucket_of(owner, range.place);
      made.buckets.push_back({.label = range.key,
                              .members = std::move(members),
                              .doc_count = counts_.of(bucket),
                              .children = results_in(bucket)});
    }
    return made;
  }

  const ranges_aggregation& request_;
  merge_scope& scope_;
  merged_kind kind_;
  bucket_array<std::int64_t> counts_;
  std::vector<shown_range> shown_;
};

}  // namespace

std::unique_ptr<merger> ranges_aggregation::make_merger(merge_scope& scope) const {
  return std::make_unique<ranges_merger>(*this, scope);
}

void ranges_aggregation::read_option(const definition& given, const json_value& option) {
  if (option.key() == "keyed")
    is_keyed = option.as_bool();
  else if (option.key() == "ranges" && option.is(json_kind::object))
    ranges.push_back(read_written_range(option, given.body.key() == "ip_range"));
  else if (option.key() == "ranges")
    for (const json_value& range : option.as_array())
      ranges.push_back(read_written_range(range, given.body.key() == "ip_range"));
  else if (!values.read(option))
    given.refuse(option);
}

void ranges_aggregation::require_options(const definition& given) const {
  values.require_field();
  if (ranges.empty())
    throw error{errors::illegal_argument, "No [ranges] specified for the [{}] aggregation",
                given.name};
}

ranges_collector::ranges_collector(const ranges_aggregation& node,
                                   std::span<const value_family> accepted, shard_scope& shard)
    : bucket_collector(shard),
      reader_(node.values, node, accepted, shard),
      range_count_(node.ranges.size()),
      slot_starts_(shard.memory),
      slot_ranges_(shard.memory),
      slots_(shard.memory),
      last_rows_(range_count_, 0, shard.memory) {}

void ranges_collector::set_ranges(std::span<const slot_span> spans, std::size_t cut_count) {
  std::size_t total = 0;
  for (const slot_span span : spans)
    total += std::max(span.first, span.end) - span.first;
  slot_ranges_.resize(total);
  slot_starts_.assign(cut_count + 2, 0);
  for (const slot_span span : spans)
    for (std::uint32_t slot = span.first; slot < span.end; ++slot)
      ++slot_starts_[slot];
  // Each entry is now its slot's end, and filling backwards makes it the start.
  std::partial_sum(slot_starts_.begin(), slot_starts_.end(), slot_starts_.begin());
  for (std::uint32_t range = 0; range < spans.size(); ++range)
    for (std::uint32_t slot = spans[range].first; slot < spans[range].end; ++slot)
      slot_ranges_[--slot_starts_[slot]] = range;
}

template <class Value>
std::span<std::uint32_t> ranges_collector::place(std::span<const Value> values,
                                                 std::span<const Value> cuts) {
  slots_.assign(values.size(), 0);
  std::uint32_t* const out = slots_.data();
  if (cuts.size() <= few_cuts) {
    for (const Value cut : cuts)
      for (std::size_t at = 0; at < values.size(); ++at)
        out[at] += values[at] >= cut ? 1U : 0U;
  } else {
    for (std::size_t at = 0; at < values.size(); ++at)
      out[at] =
          static_cast<std::uint32_t>(std::ranges::upper_bound(cuts, values[at]) - cuts.begin());
  }
  return slots_;
}

template std::span<std::uint32_t> ranges_collector::place(std::span<const double>,
                                                          std::span<const double>);
template std::span<std::uint32_t> ranges_collector::place(std::span<const std::int64_t>,
                                                          std::span<const std::int64_t>);

void ranges_collector::begin_segment(std::size_t index) {
  reader_.open(index);
  bucket_collector::begin_segment(index);
}

void ranges_collector::tally(std::span<const std::uint32_t> found, bucket_id owner) {
  const bucket_id first = first_range_bucket(owner, range_count_);
  for (std::uint32_t slot = 0; slot + 1 < slot_starts_.size(); ++slot) {
    std::uint32_t count = 0;
    for (const std::uint32_t other : found)
      count += other == slot ? 1U : 0U;
    for (const std::uint32_t range : ranges_in(slot))
      counts_[first + range] += count;
  }
}

void ranges_collector::collect(const doc_rows& rows) {
  const row_values<std::uint32_t> found = slots(rows);
  if (children.empty() && rows.owners == nullptr && found.rows == nullptr &&
      slot_starts_.size() <= few_cuts) {
    tally(found.values, rows.only_owner);
    return;
  }
  for (std::size_t at = 0; at < found.values.size(); ++at) {
    const std::size_t row = found.row(at);
    const bucket_id first = first_range_bucket(rows.owner(row), range_count_);
    for (const std::uint32_t range : ranges_in(found.values[at]))
      if (std::exchange(last_rows_[range], rows_before_ + row) != rows_before_ + row)
        put_row(rows, row, first + range);
  }
  rows_before_ += rows.size();
  flush(rows);
}

void ranges_collector::collect_run(doc_range docs, bucket_id owner) {
  const value_bounds keys = reader_.bounds(docs);
  if (keys.empty())
    return;
  if (const auto slot = keys.one_each ? common_slot(keys) : std::nullopt) {
    for (const std::uint32_t range : ranges_in(*slot))
      put_run(docs, first_range_bucket(owner, range_count_) + range);
  } else if (docs.size() <= 4 * max_rows) {
    shard_.pace->step();
    bucket_collector::collect_run(docs, owner);
  } else {
    const doc_id middle = docs.from + docs.size() / 2;
    collect_run({docs.from, middle}, owner);
    collect_run({middle, docs.to}, owner);
  }
}

void ranges_collector::describe(partial_writer& out) {
  reader_.kind().write(out);
}

void ranges_collector::write(bucket_id owner, partial_writer& out) {
  const bucket_id first = first_range_bucket(owner, range_count_);
  for (bucket_id range = 0; range < range_count_; ++range)
    write_bucket(first + range, out);
}

}  // namespace troupe::aggregate

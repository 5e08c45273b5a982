#include "engine/aggregate/histograms/step_collector.hpp"

#include <algorithm>
#include <string_view>

#include "engine/aggregate/merger.hpp"
#include "engine/mapping/range_values.hpp"

namespace troupe::aggregate {
namespace {

/// Fewer rows are read sooner than their bounds are found.
constexpr std::size_t fewest_rows_to_split = 96;
constexpr std::size_t recent_bucket_count = 2048;

doc_rows rows_between(const doc_rows& rows, std::size_t from, std::size_t to) {
  doc_rows part = rows;
  part.docs = rows.docs.subspan(from, to - from);
  if (rows.owners != nullptr)
    part.owners += from;
  if (rows.scores != nullptr)
    part.scores += from;
  return part;
}

doc_range docs_spanned(const doc_rows& rows) {
  return {rows.docs.front(), rows.docs.back() + 1};
}

}  // namespace

step_collector::step_collector(shard_scope& shard, std::unique_ptr<value_reader> values,
                               std::unique_ptr<histogram_scale> scale, bool shows_all)
    : bucket_collector(shard),
      values_(std::move(values)),
      scale_(std::move(scale)),
      shows_all_(shows_all),
      has_ranges_(values_->kind().family == value_family::range),
      spare_bits_(scale_->spare_bits),
      table_(shard.memory),
      steps_(shard.memory),
      recent_(recent_bucket_count, recent_bucket{}, shard.memory) {}

void step_collector::begin_segment(std::size_t index) {
  values_->open(index);
  bucket_collector::begin_segment(index);
}

void step_collector::collect(const doc_rows& rows) {
  if (has_ranges_)
    read_ranges(rows);
  else if (rows.size() < fewest_rows_to_split)
    read_values(rows);
  else
    split_rows(rows, steps_in(docs_spanned(rows)));
}

void step_collector::collect_run(doc_range docs, bucket_id owner) {
  // Zones in a row that share a bucket go to the children as one run.
  doc_range whole{docs.from, docs.from};
  bucket_id whole_bucket = left_out;
  const auto put_pending = [&] {
    if (whole_bucket != left_out)
      put_run(whole, whole_bucket);
  };
  while (!docs.empty()) {
    shard_.pace->step();
    const doc_range zone{docs.from, docs_of_zone(docs.from / zone_size, docs.to).to};
    docs.from = zone.to;
    const std::optional<step_range> steps = has_ranges_ ? std::nullopt : steps_in(zone);
    const bool is_whole = steps && steps->min == steps->max;
    const bucket_id bucket = is_whole ? bucket_of(owner, steps->min) : left_out;
    if (bucket != whole_bucket) {
      put_pending();
      whole.from = zone.from;
      whole_bucket = bucket;
    }
    whole.to = zone.to;
    if (!is_whole)
      split_run(zone, steps, owner);
  }
  put_pending();
}

/// Halves a run down to blocks, so that only those on the edge of a bucket are listed.
void step_collector::split_run(doc_range docs, const std::optional<step_range>& steps,
                               bucket_id owner) {
  if (steps && steps->min == steps->max) {
    if (const bucket_id bucket = bucket_of(owner, steps->min); bucket != left_out)
      put_run(docs, bucket);
    return;
  }
  const auto middle = static_cast<doc_id>((docs.from + docs.size() / 2) / block_size * block_size);
  if (steps && middle > docs.from && has_long_buckets(*steps, docs.size())) {
    const doc_range early{docs.from, middle};
    const doc_range late{middle, docs.to};
    const std::optional<step_range> early_steps = steps_in(early);
    const std::optional<step_range> late_steps = steps_in(late);
    if (early_steps != steps || late_steps != steps) {
      split_run(early, early_steps, owner);
      split_run(late, late_steps, owner);
      return;
    }
  }
  collector::collect_run(docs, owner);
}

bool step_collector::has_long_buckets(step_range steps, std::size_t doc_count) const noexcept {
  const auto width = static_cast<std::uint64_t>(steps.max) - static_cast<std::uint64_t>(steps.min);
  return (width >> spare_bits_) <= 2 * doc_count / fewest_rows_to_split;
}

/// Nothing unless each of the documents has one value.
std::optional<step_range> step_collector::steps_in(doc_range docs) {
  const value_bounds keys = values_->bounds(docs);
  if (keys.empty() || !keys.one_each)
    return std::nullopt;
  const value_kind& kind = values_->kind();
  return step_range{scale_->step_of(kind, keys.min), scale_->step_of(kind, keys.max)};
}

/// Halves the rows for as long as that narrows their `steps`, as it does for times in a log.
void step_collector::split_rows(const doc_rows& rows, const std::optional<step_range>& steps) {
  if (steps && steps->min == steps->max) {
    put_whole(rows, steps->min);
    return;
  }
  if (steps && rows.size() >= fewest_rows_to_split) {
    const doc_rows early = rows_between(rows, 0, rows.size() / 2);
    const doc_rows late = rows_between(rows, rows.size() / 2, rows.size());
    const std::optional<step_range> early_steps = steps_in(docs_spanned(early));
    const std::optional<step_range> late_steps = steps_in(docs_spanned(late));
    if (has_long_buckets(*steps, rows.size()) && (early_steps != steps || late_steps != steps)) {
      split_rows(early, early_steps);
      split_rows(late, late_steps);
      return;
    }
  }
  read_values(rows);
}

void step_collector::put_whole(const doc_rows& rows, std::int64_t step) {
  if (!scale_->for_values.holds(step))
    return;
  doc_rows placed = rows;
  if (rows.owners == nullptr) {
    placed.only_owner = bucket_of(rows.only_owner, step);
  } else {
    for (std::size_t row = 0; row < rows.size(); ++row)
      buckets_[row] = bucket_of(rows.owners[row], step);
    placed.owners = buckets_.data();
  }
  placed.owner_end = table_.size();
  put(placed);
}

void step_collector::read_values(const doc_rows& rows) {
  const row_values<std::int64_t> steps = scale_->steps_of(*values_, rows, steps_);
  if (steps.rows == nullptr && !steps.values.empty()) {
    bool has_all = true;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      buckets_[row] = bucket_of(rows.owner(row), steps.values[row]);
      has_all &= buckets_[row] != left_out;
    }
    if (has_all) {
      doc_rows placed = rows;
      placed.owners = buckets_.data();
      placed.owner_end = table_.size();
      put(placed);
      return;
    }
  }
  for (std::size_t place = 0; place < steps.values.size(); ++place) {
    const std::size_t row = steps.row(place);
    if (place > 0 && steps.row(place - 1) == row && steps.values[place - 1] == steps.values[place])
      continue;
    const bucket_id bucket = bucket_of(rows.owner(row), steps.values[place]);
    if (bucket != left_out)
      put_row(rows, row, bucket);
  }
  flush(rows);
}

void step_collector::read_ranges(const doc_rows& rows) {
  const row_values<std::int64_t> ordinals = values_->keys(rows);
  const auto step_of = [&](std::string_view bound) {
    return scale_->step_of(values_->kind(), key_of_bound(bound));
  };
  // A document's ranges ascend by their lower bounds, so each goes on where the others ended.
  std::int64_t step = 0;
  for (std::size_t place = 0; place < ordinals.values.size(); ++place) {
    const std::size_t row = ordinals.row(place);
    if (place == 0 || ordinals.row(place - 1) != row)
      step = scale_->for_ranges.min;
    const std::string_view term = values_->term(static_cast<std::uint32_t>(ordinals.values[place]));
    const std::int64_t last =
        std::min(step_of(term.substr(term.size() / 2)), scale_->for_ranges.max);
    step = std::max(step, step_of(term.substr(0, term.size() / 2)));
    for (std::uint64_t walked = 1; step <= last; step = scale_->next(step), ++walked) {
      require_room(walked);
      shard_.pace->step();
      put_row(rows, row, bucket_of(rows.owner(row), step));
    }
  }
  flush(rows);
}

inline bucket_id step_collector::bucket_of(bucket_id owner, std::int64_t step) {
  // An odd stride, so that the neighbouring steps of many owners seldom meet.
  constexpr std::size_t owner_stride = 167;
  const std::size_t slot = static_cast<std::size_t>(step >> spare_bits_) + owner * owner_stride;
  recent_bucket& recent = recent_[slot % recent_bucket_count];
  if (recent.step != step || recent.owner != owner) [[unlikely]]
    recent = {step, owner, look_up(owner, step)};
  return recent.bucket;
}

bucket_id step_collector::look_up(bucket_id owner, std::int64_t step) {
  if (!has_ranges_ && !scale_->for_values.holds(step))
    return left_out;
  const bucket_id bucket = table_.find(owner, step);
  if (shows_all_)
    require_room(table_.size());
  return bucket;
}

/// Refuses as the coordinator would, but before the work is done.
void step_collector::require_room(std::uint64_t buckets) const {
  if (buckets > shard_.max_buckets)
    merge_scope{shard_.memory, 0, shard_.shard_count, shard_.max_buckets}.count_buckets(buckets);
}

void step_collector::describe(partial_writer& out) {
  values_->kind().write(out);
}

void step_collector::write(bucket_id owner, partial_writer& out) {
  const counted_vector<step_table::entry> buckets = table_.buckets_of(owner);
  out.integer(static_cast<std::int64_t>(buckets.size()));
  for (const auto& [step, bucket] : buckets) {
    out.integer(step);
    write_bucket(bucket, out);
  }
}

}  // namespace troupe::aggregate

#include "engine/index/format/number_index.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "engine/index/format/column.hpp"
#include "engine/index/format/postings_writer.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t values_per_bucket = 1024;
constexpr std::uint64_t samples_per_bucket = 8;
/// Each planned bucket can split in two, and a bucket's number must fit 16 bits.
constexpr std::uint64_t max_planned_buckets = 30'000;

/// The least value that each bucket can hold.
std::vector<std::int64_t> choose_floors(std::uint64_t value_count, value_source values) {
  const std::uint64_t stride =
      std::max(values_per_bucket, value_count / max_planned_buckets) / samples_per_bucket | 1;
  std::vector<std::int64_t> samples;
  std::uint64_t until_sample = 1;
  values([&](doc_id, std::int64_t value) {
    if (--until_sample == 0) {
      samples.push_back(value);
      until_sample = stride;
    }
  });
  std::sort(samples.begin(), samples.end());

  std::vector<std::int64_t> floors{std::numeric_limits<std::int64_t>::min()};
  for (std::size_t i = samples_per_bucket / 2; i < samples.size(); i += samples_per_bucket) {
    floors.push_back(samples[i]);
    const bool frequent =
        samples[i - 1] == samples[i] || (i + 1 < samples.size() && samples[i + 1] == samples[i]);
    if (frequent && samples[i] < std::numeric_limits<std::int64_t>::max())
      floors.push_back(samples[i] + 1);
  }
  std::sort(floors.begin(), floors.end());
  floors.erase(std::unique(floors.begin(), floors.end()), floors.end());
  return floors;
}

std::size_t bucket_of(const std::vector<std::int64_t>& floors, std::int64_t value) noexcept {
  std::size_t low = 0;
  for (std::size_t size = floors.size(); size > 1; size -= size / 2)
    low += floors[low + size / 2] <= value ? size / 2 : 0;
  return low;
}

}  // namespace

void write_number_index(section_writer& out, doc_id segment_docs, std::uint64_t value_count,
                        value_source values, schema::SegmentTable::Builder place) {
  const std::vector<std::int64_t> floors = choose_floors(value_count, values);
  std::vector<value_bounds> bounds(floors.size());
  std::vector<std::uint64_t> ends(floors.size());
  std::vector<std::uint16_t> bucket_of_value;
  bucket_of_value.reserve(value_count);
  values([&](doc_id, std::int64_t value) {
    const std::size_t bucket = bucket_of(floors, value);
    bounds[bucket].include({value, value});
    ++ends[bucket];
    bucket_of_value.push_back(static_cast<std::uint16_t>(bucket));
  });

  // A counting sort by bucket, which leaves each bucket's documents ascending.
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::uint64_t{0});
  std::vector<doc_id> docs(value_count);
  std::size_t index = 0;
  values([&](doc_id doc, std::int64_t) { docs[ends[bucket_of_value[index++]]++] = doc; });

  std::vector<number_bucket> buckets;
  postings_writer lists{out, postings_detail::documents, segment_docs};
  std::uint64_t docs_before = 0;
  for (std::size_t bucket = 0, first = 0; bucket < floors.size(); first = ends[bucket++]) {
    if (first == ends[bucket])
      continue;
    lists.begin(ends[bucket] - first);
    for (std::size_t i = first; i < ends[bucket]; ++i)
      if (i == first || docs[i] != docs[i - 1])
        lists.add(docs[i]);
    const postings_place list = lists.finish();
    buckets.push_back({bounds[bucket].min, bounds[bucket].max, list.offset,
                       list.has_bitmap ? 1U : 0U, list.size, list.doc_count, docs_before});
    docs_before += list.doc_count;
  }
  place.setOffset(out.append_aligned<number_bucket>(buckets));
  place.setCount(buckets.size());
}

}  // namespace troupe

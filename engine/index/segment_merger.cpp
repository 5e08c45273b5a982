#include "engine/index/segment_merger.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/index/field_merger.hpp"
#include "engine/index/format/document_store.hpp"
#include "engine/index/format/field_reader.hpp"

namespace troupe {
namespace {

/// Prefers the dictionary that most bytes already use, because those are copied as they are.
std::shared_ptr<const store_dictionary> choose_dictionary(std::span<const live_segment> inputs) {
  std::shared_ptr<const store_dictionary> commonest;
  std::uint64_t commonest_bytes = 0;
  std::uint64_t all_bytes = 0;
  for (const live_segment& candidate : inputs) {
    const store_reader& store = candidate.data().store();
    std::uint64_t bytes = 0;
    for (const live_segment& other : inputs)
      if (other.data().store().dictionary() == store.dictionary())
        bytes += other.data().store().plain_bytes();
    if (bytes >= commonest_bytes) {
      commonest = store.dictionary();
      commonest_bytes = bytes;
    }
    all_bytes += store.plain_bytes();
  }

  const view all{{inputs.begin(), inputs.end()}};
  std::string buffer;
  return store_dictionary::choose(commonest, all.doc_count(), all_bytes, [&](std::size_t index) {
    const view::location found = all.locate(static_cast<doc_id>(index));
    const store_reader& store = found.in.data().store();
    const std::string_view packed = store.record(found.doc).packed_body;
    return packed.empty() ? packed : store.dictionary()->decompress(packed, buffer);
  });
}

void merge_stores(const merge_order& order, absl::FunctionRef<void()> may_throw,
                  segment_file_writer& file) {
  const std::shared_ptr<const store_dictionary> dictionary = choose_dictionary(order.segments());
  section_writer section = file.direct_section();
  store_writer out{section, dictionary};
  std::string buffer;
  order.for_each_doc([&](const segment& input, doc_id doc) {
    may_throw();
    const store_dictionary& own = *input.store().dictionary();
    const stored_record record = input.store().record(doc);
    if (record.packed_body.empty())
      out.add_nested();
    else if (&own == dictionary.get())
      out.copy(record);
    else
      out.add(record.id, own.decompress(record.packed_body, buffer));
  });
  message_builder<schema::SegmentStore> place;
  out.finish(*place);
  file.add_store(section, std::move(place));
}

}  // namespace

std::shared_ptr<const segment> merge_segments(disk& storage, const std::string& path,
                                              const merge_order& order,
                                              const std::atomic<bool>& abandon, executor& jobs) {
  const std::span<const live_segment> inputs = order.segments();
  const auto may_throw = [&abandon] {
    if (abandon.load(std::memory_order_relaxed))
      throw error{errors::cancelled, "the merge was abandoned"};
  };
  parallel_for(jobs, job_kind::merge, inputs.size(), [&](std::size_t index) {
    may_throw();
    inputs[index].data().verify();
  });

  std::set<std::string_view> field_names;
  for (const live_segment& input : inputs)
    for (const field_reader& field : input.data().fields())
      field_names.insert(field.name());

  segment_file_writer file{storage, path, order.doc_count()};
  merge_stores(order, may_throw, file);
  for (const std::string_view name : field_names)
    merge_field(name, order, may_throw, file);
  file.finish();
  auto merged = std::make_shared<const segment>(storage, path);
  merged->verify();  // Before the inputs are given up.
  return merged;
}

}  // namespace troupe

#include <algorithm>
#include <optional>

#include "engine/index/format/field_reader.hpp"
#include "engine/search/planner.hpp"
#include "engine/search/set_matchers.hpp"

namespace troupe {
namespace {

/// Stafford's ninth variant of MurmurHash3's finalizer, by which Elasticsearch slices values.
constexpr std::uint64_t mix64(std::uint64_t value) noexcept {
  value = (value ^ value >> 32) * 0x4cd6944c5cc20b6d;
  value = (value ^ value >> 29) * 0xfc12c5b19d3259e9;
  return value ^ value >> 32;
}

bool is_in_slice(std::uint64_t hash, const slice_query& slice) noexcept {
  const auto count = static_cast<std::int32_t>(slice.count);
  const std::int32_t rest = static_cast<std::int32_t>(hash) % count;
  return (rest < 0 ? rest + count : rest) == static_cast<std::int32_t>(slice.id);
}

matcher_traits traits_of(const slice_query& slice, doc_id doc_count, std::uint64_t work_per_doc,
                         matcher_traits::counting count) noexcept {
  return {{0, doc_count}, doc_count / slice.count + 1, doc_count * work_per_doc, count};
}

/// The documents with a value that hashes to the slice. Those without any are in the first.
class value_slice_matcher final : public matcher {
public:
  value_slice_matcher(const slice_query& slice, const column& values, doc_id doc_count, float score)
      : matcher(traits_of(slice, doc_count, 5, matcher_traits::counting::as_costly), score),
        slice_(slice),
        values_(values) {}

  std::size_t next(doc_range& range, doc_id* docs) override {
    const doc_id end = std::min(range.to, traits().span.to);
    std::size_t count = 0;
    for (; range.from < end && count < block_size; ++range.from) {
      docs[count] = range.from;
      count += matches(range.from) ? 1 : 0;
    }
    if (range.from >= end)
      range.from = range.to;
    return count;
  }

  std::size_t select(doc_batch docs, batch_place* places) override {
    std::size_t count = 0;
    for (std::size_t place = 0; place < docs.size(); ++place) {
      places[count] = static_cast<batch_place>(place);
      count += matches(docs[place]) ? 1 : 0;
    }
    return count;
  }

private:
  [[nodiscard]] bool matches(doc_id doc) const noexcept {
    const column_values values = values_[doc];
    for (std::size_t place = 0; place < values.size(); ++place)
      if (is_in_slice(mix64(static_cast<std::uint64_t>(values[place])), slice_))
        return true;
    return values.empty() && slice_.id == 0;
  }

  slice_query slice_;
  column values_;
};

/// The documents whose id hashes to the slice. The ids are read once, on first use.
class id_slice_matcher final : public matcher {
public:
  id_slice_matcher(const slice_query& slice, const field_reader& ids, doc_id doc_count, float score)
      : matcher(traits_of(slice, doc_count, 40, matcher_traits::counting::far_cheaper), score),
        slice_(slice),
        ids_(ids) {}

  std::size_t next(doc_range& range, doc_id* docs) override {
    doc_range inside = range.within(traits().span);
    const std::size_t count = inside.empty() ? 0 : next_in_bits(bits(), 0, inside, docs);
    range.from = inside.empty() ? range.to : inside.from;
    return count;
  }

  std::size_t select(doc_batch docs, batch_place* places) override {
    return select_by_bit(docs, bits(), true, places);
  }

private:
  const std::uint64_t* bits() {
    if (!members_) {
      doc_bitset members{traits().span.to};
      for (term_cursor id = ids_.terms(); id.next();)
        if (is_in_slice(hashed_id{id.term()}.hash, slice_))
          ids_.list(id.list()).for_each_doc([&members](doc_id doc) { members.insert(doc); });
      members_ = std::move(members);
    }
    return members_->words().data();
  }

  slice_query slice_;
  const field_reader& ids_;
  std::optional<doc_bitset> members_;
};

}  // namespace

matcher* plan_node(segment_planner& in, const slice_query& node, float boost) {
  const field_reader* reader =
      in.segment().data().field(node.field != nullptr ? node.field->name : id_field);
  if (reader == nullptr)
    return node.id == 0 ? in.pool().make<all_matcher>(in.doc_count(), boost) : nullptr;
  if (node.field == nullptr)
    return in.pool().make<id_slice_matcher>(node, *reader, in.doc_count(), boost);
  return in.pool().make<value_slice_matcher>(node, reader->values(), in.doc_count(), boost);
}

}  // namespace troupe

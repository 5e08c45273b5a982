#include "engine/index/store/write_buffer.hpp"

#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

constexpr std::size_t first_table_size = 16;
/// A write's share of the tables, and of the request that it borrows from.
constexpr std::size_t overhead_per_write = 160;
constexpr std::size_t mapping_bytes_per_json_byte = 16;

/// Building a segment takes memory for each token, so a text counts for more if it makes more.
std::size_t extra_weight_of(const parsed_document& parsed) noexcept {
  std::size_t bytes = 0;
  for (const field_value& value : parsed.values)
    if (const analyzer* stages = value.field->index_analyzer.get())
      bytes += value.size * (stages->weight() - 1);
  return bytes;
}

std::size_t memory_of(const buffered_write& write) noexcept {
  const parsed_document& parsed = write.parsed;
  return sizeof write + overhead_per_write + write.id.text.size() + write.routing.size() +
         write.source.size() + parsed.values.capacity() * sizeof(field_value) +
         parsed.bytes.capacity() + extra_weight_of(parsed) + parsed.stored_fields.size() +
         (parsed.filtered_source ? parsed.filtered_source->size() : 0);
}

}  // namespace

write_buffer::write_buffer(buffer_budget& budget, std::function<void()> seal)
    : charge_(budget, std::move(seal)), table_(&tables_.emplace_back(first_table_size)) {}

const buffered_write* write_buffer::find(const hashed_id& id) const noexcept {
  return probe(*table_.load(std::memory_order_acquire), id).second;
}

void write_buffer::prefetch(const hashed_id& id) const noexcept {
  const table& slots = *table_.load(std::memory_order_acquire);
  __builtin_prefetch(&slots[id.hash & (slots.size() - 1)]);
}

const buffered_write& write_buffer::add(buffered_write write) {
  if (writes_.size() * 2 >= tables_.back().size())
    grow();
  source_bytes_ += write.source.size();
  unsettled_bytes_ += memory_of(write);
  buffered_write& added = writes_.emplace_back(std::move(write));
  const auto [place, earlier] = probe(tables_.back(), added.id);
  if (earlier != nullptr)
    earlier->superseded = true;
  else
    place.hash = added.id.hash;
  place.write.store(&added, std::memory_order_release);
  return added;
}

void write_buffer::keep_mapping(const std::shared_ptr<const mapping>& fields) {
  if (!owners_.insert(fields).second)
    return;
  // Only buffers keep an outdated mapping alive.
  if (const mapping* outdated = std::exchange(newest_mapping_, fields.get()))
    unsettled_bytes_ += outdated->json().size() * mapping_bytes_per_json_byte;
}

std::string_view write_buffer::keep(std::string bytes) {
  return owned_bytes_.emplace_back(std::move(bytes));
}

void write_buffer::settle(std::size_t unused) {
  memory_ += std::exchange(unsettled_bytes_, 0) + unused;
  charge_.raise_to(memory_);
}

std::pair<write_buffer::slot&, buffered_write*> write_buffer::probe(table& slots,
                                                                    const hashed_id& id) noexcept {
  for (std::uint64_t place = id.hash;; ++place) {
    slot& candidate = slots[place & (slots.size() - 1)];
    buffered_write* write = candidate.write.load(std::memory_order_acquire);
    if (write == nullptr || (candidate.hash == id.hash && write->id.text == id.text))
      return {candidate, write};
  }
}

void write_buffer::grow() {
  const table& old = tables_.back();
  table& slots = tables_.emplace_back(old.size() * 4);
  for (const slot& moved : old) {
    buffered_write* write = moved.write.load(std::memory_order_relaxed);
    if (write == nullptr)
      continue;
    std::size_t place = moved.hash & (slots.size() - 1);
    while (slots[place].write.load(std::memory_order_relaxed) != nullptr)
      place = (place + 1) & (slots.size() - 1);
    slots[place].hash = moved.hash;
    slots[place].write.store(write, std::memory_order_relaxed);
  }
  table_.store(&slots, std::memory_order_release);
}

}  // namespace troupe

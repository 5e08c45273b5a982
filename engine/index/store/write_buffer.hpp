#pragma once

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/segment.hpp"
#include "engine/index/store/buffer_budget.hpp"
#include "engine/mapping/mapping.hpp"
#include "engine/mapping/parsed_document.hpp"

namespace troupe {

/// A write that is in no segment yet. Its buffer keeps alive what it borrows.
struct buffered_write {
  [[nodiscard]] bool is_delete() const noexcept { return source.empty(); }
  [[nodiscard]] stored_document stored() const noexcept {
    return {id.text, routing, parsed.filtered_source ? *parsed.filtered_source : source,
            parsed.stored_fields};
  }

  hashed_id id;
  std::string_view routing;
  std::string_view source;
  write_stamp stamp;
  parsed_document parsed;
  /// False if no segment can hold a live document with this id when the buffer is published.
  bool replaces = true;
  /// A later write in the same buffer has this id.
  bool superseded = false;
};

/// Writes in sequence order, and the newest for each id. One thread at a time adds, while any
/// other may `find` without a lock.
class write_buffer {
public:
  /// `seal` is how the budget asks for the memory back.
  write_buffer(buffer_budget& budget, std::function<void()> seal);

  [[nodiscard]] const buffered_write* find(const hashed_id& id) const noexcept;
  void prefetch(const hashed_id& id) const noexcept;

  const buffered_write& add(buffered_write write);
  /// Keeps what writes will borrow.
  void keep(const std::shared_ptr<const void>& owner) { owners_.insert(owner); }
  void keep_mapping(const std::shared_ptr<const mapping>& fields);
  [[nodiscard]] std::string_view keep(std::string bytes);
  /// Tells the budget about the writes added so far, and about `unused` bytes kept beside them.
  void settle(std::size_t unused = 0);
  void seal() { charge_.mark_sealed(); }

  /// Only for the thread that adds, or once the buffer is sealed.
  [[nodiscard]] const std::deque<buffered_write>& writes() const noexcept { return writes_; }
  [[nodiscard]] std::size_t source_bytes() const noexcept { return source_bytes_; }
  /// As of the last `settle`. Any thread may ask.
  [[nodiscard]] std::size_t memory() const noexcept { return memory_; }

private:
  struct slot {
    std::uint64_t hash = 0;
    std::atomic<buffered_write*> write{nullptr};
  };
  using table = std::vector<slot>;

  /// Where `id` is, or the free slot where it would go, and what that held.
  [[nodiscard]] static std::pair<slot&, buffered_write*> probe(table& slots,
                                                               const hashed_id& id) noexcept;
  void grow();

  /// First, so that it is given back only once the memory has been.
  buffer_budget::charge charge_;
  std::deque<buffered_write> writes_;
  /// Outgrown tables stay, because a reader may still be in one.
  std::deque<table> tables_;
  std::atomic<table*> table_;
  absl::flat_hash_set<std::shared_ptr<const void>> owners_;
  const mapping* newest_mapping_ = nullptr;
  std::deque<std::string> owned_bytes_;
  std::size_t source_bytes_ = 0;
  std::size_t unsettled_bytes_ = 0;
  std::atomic<std::size_t> memory_{0};
};

}  // namespace troupe

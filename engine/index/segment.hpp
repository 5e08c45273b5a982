#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/index/doc_bitset.hpp"
#include "engine/index/stored_document.hpp"
#include "engine/storage/disk.hpp"

namespace troupe {

/// A document id with its hash, so that looking in many segments hashes it once.
struct hashed_id {
  explicit hashed_id(std::string_view id) noexcept;

  std::string_view text;
  std::uint64_t hash;
};

/// Which write made a document what it is.
struct write_stamp {
  std::int64_t seq_no = 0;
  std::int64_t primary_term = 0;
  std::int64_t version = 0;
};

class field_reader;
class store_reader;

/// One immutable, memory-mapped file of documents. Any thread may call. A call that meets a
/// damaged block throws `errors::corrupt_index`.
class segment {
public:
  segment(disk& storage, std::string path);
  ~segment();

  [[nodiscard]] const std::string& path() const noexcept;
  /// The whole file, for copying it after `verify`.
  [[nodiscard]] std::string_view file_bytes() const noexcept;
  [[nodiscard]] std::uint64_t size_on_disk() const noexcept;
  /// Counts nested and deleted documents too.
  [[nodiscard]] doc_id doc_count() const noexcept;
  /// The first of the nested documents that precede `root`, or `root` if it has none.
  [[nodiscard]] doc_id block_start(doc_id root) const;

  /// The root document with this id, deleted or not. No id occurs twice in a segment.
  [[nodiscard]] std::optional<doc_id> find(const hashed_id& id) const;
  /// Starts the memory read that `find` begins with.
  void prefetch(const hashed_id& id) const noexcept;
  [[nodiscard]] write_stamp stamp(doc_id root) const;
  /// The result points into `buffer`.
  [[nodiscard]] stored_document load(doc_id root, std::string& buffer) const;
  /// Starts the memory reads that `load` begins with.
  void prefetch(doc_id root) const;

  /// Verifies every checksum of the file.
  void verify() const;

  /// Ordered by name.
  [[nodiscard]] std::span<const field_reader> fields() const noexcept;
  /// Null if no document has a value for it.
  [[nodiscard]] const field_reader* field(std::string_view name) const noexcept;
  [[nodiscard]] const store_reader& store() const noexcept;
  /// Null if there are no nested documents.
  [[nodiscard]] const std::shared_ptr<const doc_bitset>& nested() const noexcept;

private:
  struct parts;
  std::unique_ptr<const parts> parts_;
};

}  // namespace troupe

#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index/format/column.hpp"
#include "engine/index/format/store_dictionary.hpp"
#include "engine/index/stored_document.hpp"
#include "schema/segment.capnp.h"

// The stored documents of a segment.
//
//   store  := record* (column of record offsets) dictionary
//   record := (sized id) compressed(body)         Nested documents have an empty record.
//   body   := (sized routing) (sized stored fields) source
namespace troupe {

/// A record whose body is still compressed.
struct stored_record {
  std::string_view id;
  std::string_view packed_body;
};

/// Lays out the part of a document that is compressed, in `buffer`.
[[nodiscard]] std::string_view make_body(const stored_document& document, std::string& buffer);

/// Any thread may call.
class store_reader {
public:
  store_reader(const checked_file& file, schema::SegmentStore::Reader place);

  [[nodiscard]] std::uint64_t plain_bytes() const noexcept { return place_.getPlainBytes(); }
  [[nodiscard]] const std::shared_ptr<const store_dictionary>& dictionary() const;

  /// Both parts are empty for a nested document.
  [[nodiscard]] stored_record record(doc_id doc) const;
  [[nodiscard]] stored_document load(doc_id root, std::string& buffer) const;
  void prefetch(doc_id doc) const;

private:
  /// Read on first use, so that opening a segment reads almost nothing.
  struct opened {
    column offsets;
    std::shared_ptr<const store_dictionary> dictionary;
  };
  [[nodiscard]] const opened& open() const;

  section_reader section_;
  schema::SegmentStore::Reader place_;
  mutable std::once_flag once_;
  mutable std::unique_ptr<const opened> opened_;
};

/// Takes each document of the segment in turn.
class store_writer {
public:
  store_writer(section_writer& out, std::shared_ptr<const store_dictionary> dictionary);

  void add_nested() { sizes_.push_back(0); }
  void add(std::string_view id, std::string_view body);
  /// The record must have been compressed with this store's dictionary.
  void copy(const stored_record& record);

  void finish(schema::SegmentStore::Builder place);

private:
  void write_record();

  section_writer& out_;
  std::shared_ptr<const store_dictionary> dictionary_;
  std::vector<std::uint32_t> sizes_;
  std::uint64_t plain_bytes_ = 0;
  std::string record_;
};

}  // namespace troupe

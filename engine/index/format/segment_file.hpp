#pragma once

#include <capnp/message.h>

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/message.hpp"
#include "engine/index/doc_bitset.hpp"
#include "engine/index/format/section.hpp"
#include "schema/segment.capnp.h"

// A segment is a checked file that holds
//
//   section* directory (offset of the directory)
namespace troupe {

inline constexpr file_format segment_format{"segment", 1};

/// Puts finished sections into a segment's file, one after another.
class segment_file_writer {
public:
  segment_file_writer(disk& storage, const std::string& path, doc_id doc_count);

  /// A section that goes straight to the file. Add it before making or adding another.
  [[nodiscard]] section_writer direct_section() { return section_writer{file_}; }

  void add_field(section_writer& section, message_builder<schema::SegmentField> place);
  void add_store(section_writer& section, message_builder<schema::SegmentStore> place);
  void finish();

private:
  std::uint64_t add(section_writer& section);

  checked_writer file_;
  message_builder<schema::Segment> directory_;
  std::vector<message<schema::SegmentField>> fields_;
};

/// The result borrows `file`.
[[nodiscard]] message<schema::Segment> read_directory(const checked_file& file);

}  // namespace troupe

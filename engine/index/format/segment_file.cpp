#include "engine/index/format/segment_file.hpp"

#include <capnp/serialize.h>

#include <limits>

namespace troupe {

segment_file_writer::segment_file_writer(disk& storage, const std::string& path, doc_id doc_count)
    : file_(storage, path, segment_format) {
  directory_->setDocCount(doc_count);
}

std::uint64_t segment_file_writer::add(section_writer& section) {
  section.align();
  file_.append(section.kept());
  return file_.size() - section.size();
}

void segment_file_writer::add_field(section_writer& section,
                                    message_builder<schema::SegmentField> place) {
  place->setSection(add(section));
  fields_.push_back(std::move(place).finish());
}

void segment_file_writer::add_store(section_writer& section,
                                    message_builder<schema::SegmentStore> place) {
  place->setSection(add(section));
  directory_->setStore(place->asReader());
}

void segment_file_writer::finish() {
  auto fields = directory_->initFields(static_cast<unsigned>(fields_.size()));
  for (unsigned i = 0; i < fields.size(); ++i)
    fields.setWithCaveats(i, *fields_[i]);
  capnp::MallocMessageBuilder whole;
  whole.setRoot(directory_->asReader());
  const auto words = capnp::messageToFlatArray(whole);
  const std::uint64_t offset = file_.size();
  file_.append({words.asChars().begin(), words.asChars().size()});
  file_.append(bytes_of<std::uint64_t>({&offset, 1}));
  file_.finish();
}

message<schema::Segment> read_directory(const checked_file& file) {
  const std::uint64_t end = file.size() - sizeof(std::uint64_t);
  const auto offset = load<std::uint64_t>(file.read(end, sizeof(std::uint64_t)).data());
  const auto words =
      section_reader{file, 0}.array<capnp::word>(offset, (end - offset) / sizeof(capnp::word));
  capnp::ReaderOptions options;
  options.traversalLimitInWords = std::numeric_limits<std::uint64_t>::max();
  auto reader = std::make_shared<capnp::FlatArrayMessageReader>(
      kj::arrayPtr(words.data(), words.size()), options);
  return {reader, reader->getRoot<schema::Segment>()};
}

}  // namespace troupe

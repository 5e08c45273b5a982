#include "engine/index/format/document_store.hpp"

namespace troupe {

std::string_view make_body(const stored_document& document, std::string& buffer) {
  buffer.clear();
  append_sized(buffer, document.routing);
  append_sized(buffer, document.stored_fields);
  buffer += document.source;
  return buffer;
}

store_reader::store_reader(const checked_file& file, schema::SegmentStore::Reader place)
    : section_(file, place.getSection()), place_(place) {}

const store_reader::opened& store_reader::open() const {
  std::call_once(once_, [this] {
    const auto bytes = place_.getDictionary();
    opened_ = std::make_unique<const opened>(
        opened{column{section_, column_place{place_.getOffsets()}},
               store_dictionary::share(section_.read(bytes.getOffset(), bytes.getCount()),
                                       {place_.getTrainedOnBytes(), place_.getTrainedRatio()})});
  });
  return *opened_;
}

const std::shared_ptr<const store_dictionary>& store_reader::dictionary() const {
  return open().dictionary;
}

stored_record store_reader::record(doc_id doc) const {
  const column& offsets = open().offsets;
  const auto start = static_cast<std::uint64_t>(offsets[doc][0]);
  const auto end = static_cast<std::uint64_t>(offsets[doc + 1][0]);
  if (start == end)
    return {};
  const std::string_view bytes = section_.read(start, end - start);
  const char* at = bytes.data();
  const std::string_view id = read_sized(at);
  return {id, {at, bytes.data() + bytes.size()}};
}

stored_document store_reader::load(doc_id root, std::string& buffer) const {
  const stored_record found = record(root);
  const std::string_view body = dictionary()->decompress(found.packed_body, buffer);
  const char* at = body.data();
  const std::string_view routing = read_sized(at);
  const std::string_view stored_fields = read_sized(at);
  return {found.id, routing, {at, body.data() + body.size()}, stored_fields};
}

void store_reader::prefetch(doc_id doc) const {
  constexpr std::uint64_t cache_line = 64;
  const auto start = static_cast<std::uint64_t>(open().offsets[doc][0]);
  for (std::uint64_t line = 0; line < 4; ++line)
    section_.prefetch(start + line * cache_line);
}

store_writer::store_writer(section_writer& out, std::shared_ptr<const store_dictionary> dictionary)
    : out_(out), dictionary_(std::move(dictionary)) {}

void store_writer::add(std::string_view id, std::string_view body) {
  append_sized(record_, id);
  dictionary_->compress(body, record_);
  plain_bytes_ += body.size();
  write_record();
}

void store_writer::copy(const stored_record& record) {
  append_sized(record_, record.id);
  record_ += record.packed_body;
  plain_bytes_ += store_dictionary::plain_size(record.packed_body);
  write_record();
}

void store_writer::write_record() {
  out_.append(record_);
  sizes_.push_back(static_cast<std::uint32_t>(record_.size()));
  record_.clear();
}

void store_writer::finish(schema::SegmentStore::Builder place) {
  const auto doc_count = static_cast<doc_id>(sizes_.size());
  column_writer offsets{out_, doc_count + 1};
  std::int64_t offset = 0;
  for (doc_id doc = 0; doc < doc_count; offset += sizes_[doc++])
    offsets.add(doc, offset);
  offsets.add(doc_count, offset);
  offsets.finish(place.initOffsets());
  place.setPlainBytes(plain_bytes_);
  auto dictionary = place.initDictionary();
  dictionary.setOffset(out_.append(dictionary_->bytes()));
  dictionary.setCount(dictionary_->bytes().size());
  place.setTrainedOnBytes(dictionary_->origin().sample_bytes);
  place.setTrainedRatio(dictionary_->origin().ratio);
}

}  // namespace troupe

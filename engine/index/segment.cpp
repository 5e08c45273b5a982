#include "engine/index/segment.hpp"

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "engine/index/format/document_store.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/format/segment_file.hpp"
#include "engine/index/format/term_filter.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {

hashed_id::hashed_id(std::string_view id) noexcept : text(id), hash(term_hash(id)) {}

struct segment::parts {
  parts(disk& storage, std::string path)
      : file(storage, std::move(path), segment_format),
        directory(read_directory(file)),
        doc_count(directory->getDocCount()),
        store(file, directory->getStore()) {
    fields.reserve(directory->getFields().size());
    for (const auto place : directory->getFields()) {
      const field_reader& field = fields.emplace_back(file, place, doc_count);
      by_name.emplace(field.name(), &field);
    }
    ids = by_name.at(id_field);
    seq_nos = by_name.at(seq_no_field);
    primary_terms = by_name.at(primary_term_field);
    versions = by_name.at(version_field);
    if (const std::optional<postings> roots = ids->present()) {
      auto others = std::make_shared<doc_bitset>(doc_count);
      roots->for_each_doc([&others](doc_id root) { others->insert(root); });
      for (std::size_t word = 0; word < others->words().size(); ++word)
        others->words()[word] ^= low_bits(doc_count - word * 64);
      nested = std::move(others);
    }
  }

  checked_file file;
  message<schema::Segment> directory;
  doc_id doc_count;
  store_reader store;
  std::vector<field_reader> fields;
  absl::flat_hash_map<std::string_view, const field_reader*> by_name;
  const field_reader* ids;
  const field_reader* seq_nos;
  const field_reader* primary_terms;
  const field_reader* versions;
  std::shared_ptr<const doc_bitset> nested;
};

segment::segment(disk& storage, std::string path)
    : parts_(std::make_unique<const parts>(storage, std::move(path))) {}

segment::~segment() = default;

const std::string& segment::path() const noexcept {
  return parts_->file.path();
}

std::string_view segment::file_bytes() const noexcept {
  return parts_->file.bytes();
}

std::uint64_t segment::size_on_disk() const noexcept {
  return parts_->file.size_on_disk();
}

doc_id segment::doc_count() const noexcept {
  return parts_->doc_count;
}

doc_id segment::block_start(doc_id root) const {
  while (parts_->nested && root > 0 && parts_->nested->contains(root - 1))
    --root;
  return root;
}

std::optional<doc_id> segment::find(const hashed_id& id) const {
  if (!parts_->ids->may_hold(id.hash))
    return std::nullopt;
  term_cursor terms = parts_->ids->terms();
  if (!terms.find(id.text))
    return std::nullopt;
  return parts_->ids->list(terms.list()).last_doc(0);
}

void segment::prefetch(const hashed_id& id) const noexcept {
  parts_->ids->prefetch_filter(id.hash);
}

write_stamp segment::stamp(doc_id root) const {
  return {parts_->seq_nos->values()[root][0], parts_->primary_terms->values()[root][0],
          parts_->versions->values()[root][0]};
}

stored_document segment::load(doc_id root, std::string& buffer) const {
  return parts_->store.load(root, buffer);
}

void segment::prefetch(doc_id root) const {
  parts_->store.prefetch(root);
}

void segment::verify() const {
  parts_->file.verify();
}

std::span<const field_reader> segment::fields() const noexcept {
  return parts_->fields;
}

const field_reader* segment::field(std::string_view name) const noexcept {
  const auto found = parts_->by_name.find(name);
  return found == parts_->by_name.end() ? nullptr : found->second;
}

const store_reader& segment::store() const noexcept {
  return parts_->store;
}

const std::shared_ptr<const doc_bitset>& segment::nested() const noexcept {
  return parts_->nested;
}

}  // namespace troupe

#include "engine/index/segment_builder.hpp"

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "engine/index/field_inverter.hpp"
#include "engine/index/format/document_store.hpp"
#include "engine/index/format/segment_file.hpp"
#include "engine/mapping/field_mapping.hpp"

namespace troupe {
namespace {

/// Fewer documents than this are not worth waking another thread for.
constexpr std::size_t min_parallel_documents = 256;

field_mapping built_in_field(std::string_view name, field_layout layout) {
  field_mapping field;
  field.name = name;
  field.layout = layout;
  return field;
}

struct pending_field {
  const field_mapping* mapping = nullptr;
  std::vector<pending_value> values;
  section_writer section;
  message_builder<schema::SegmentField> place;
};

class segment_builder {
public:
  explicit segment_builder(std::span<const new_document> documents) : documents_(documents) {
    static const field_mapping ids = built_in_field(id_field, {postings_detail::documents});
    constexpr field_layout stamp{.column = column_kind::numbers};
    static const field_mapping seq_nos = built_in_field(seq_no_field, stamp);
    static const field_mapping primary_terms = built_in_field(primary_term_field, stamp);
    static const field_mapping versions = built_in_field(version_field, stamp);

    for (const new_document& document : documents) {
      const parsed_document& parsed = *document.parsed;
      for (const field_value& value : parsed.values)
        add(*value.field, doc_count_ + value.part, parsed.text(value), value.number);
      const doc_id root = doc_count_ + parsed.nested_count;
      add(ids, root, document.id, 0);
      add(seq_nos, root, {}, document.stamp.seq_no);
      add(primary_terms, root, {}, document.stamp.primary_term);
      add(versions, root, {}, document.stamp.version);
      doc_count_ = root + 1;
    }
  }

  void write(disk& storage, const std::string& path, const segment* relative, executor& jobs) {
    std::vector<pending_field*> fields;
    for (auto& [name, field] : by_name_)
      fields.push_back(&field);
    segment_file_writer file{storage, path, doc_count_};
    const auto write_section = [&](std::size_t index) {
      if (index == 0)
        write_store(relative, file);
      else
        write_field(*fields[index - 1]);
    };
    if (documents_.size() >= min_parallel_documents)
      parallel_for(jobs, job_kind::build, fields.size() + 1, write_section);
    else
      for (std::size_t index = 0; index <= fields.size(); ++index)
        write_section(index);
    for (pending_field* field : fields)
      file.add_field(field->section, std::move(field->place));
    file.finish();
  }

private:
  void add(const field_mapping& mapping, doc_id doc, std::string_view text, std::int64_t number) {
    // Documents parsed under different versions of the mapping name one field by several pointers.
    pending_field*& field = by_pointer_[&mapping];
    if (field == nullptr) {
      field = &by_name_[mapping.name];
      // A mapping can turn norms off but never on, so the field without them is the newer.
      if (field->mapping == nullptr || !mapping.layout.norms)
        field->mapping = &mapping;
    }
    field->values.push_back({text.data(), static_cast<std::uint32_t>(text.size()), doc, number});
  }

  void write_field(pending_field& field) const {
    const field_mapping& mapping = *field.mapping;
    field_writer out{field.section, *field.place, mapping.name, mapping.layout, doc_count_};
    invert_field(mapping, field.values, doc_count_, out);
    field.values = std::vector<pending_value>{};
  }

  void write_store(const segment* relative, segment_file_writer& file) const {
    std::string buffer;
    const auto body = [&](std::size_t index) {
      const new_document& document = documents_[index];
      const parsed_document& parsed = *document.parsed;
      const std::string_view source =
          parsed.filtered_source ? *parsed.filtered_source : document.source;
      return make_body({document.id, document.routing, source, parsed.stored_fields}, buffer);
    };
    std::uint64_t plain_bytes = 0;
    for (const new_document& document : documents_)
      plain_bytes += document.source.size();

    section_writer section = file.direct_section();
    store_writer store{section, store_dictionary::choose(
                                    relative != nullptr ? relative->store().dictionary() : nullptr,
                                    documents_.size(), plain_bytes, body)};
    for (std::size_t index = 0; index < documents_.size(); ++index) {
      for (std::uint32_t part = 0; part < documents_[index].parsed->nested_count; ++part)
        store.add_nested();
      store.add(documents_[index].id, body(index));
    }
    message_builder<schema::SegmentStore> place;
    store.finish(*place);
    file.add_store(section, std::move(place));
  }

  std::span<const new_document> documents_;
  doc_id doc_count_ = 0;
  std::map<std::string_view, pending_field> by_name_;
  absl::flat_hash_map<const field_mapping*, pending_field*> by_pointer_;
};

}  // namespace

std::shared_ptr<const segment> build_segment(disk& storage, const std::string& path,
                                             std::span<const new_document> documents,
                                             const segment* relative, executor& jobs) {
  segment_builder{documents}.write(storage, path, relative, jobs);
  auto built = std::make_shared<const segment>(storage, path);
  built->verify();  // Now, while it is in the cache, rather than in the first searches.
  return built;
}

}  // namespace troupe

#include "engine/fetch/term_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <variant>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf16_cursor.hpp"
#include "engine/base/wildcard.hpp"
#include "engine/index/format/field_reader.hpp"
#include "engine/index/view.hpp"
#include "engine/mapping/document_parser.hpp"
#include "engine/mapping/mapping.hpp"

namespace troupe {
namespace {

struct occurrence {
  std::uint32_t position;
  std::int64_t start;
  std::int64_t end;
};

struct term_vector_entry {
  std::vector<occurrence> occurrences;
  std::int64_t doc_frequency = 0;
  std::int64_t total_frequency = 0;
  float score = 0;
};

/// One field's terms in one document.
class term_vector {
public:
  term_vector(const field_mapping& field, std::shared_ptr<const analyzer> other_analyzer)
      : field_(field),
        analyzer_(other_analyzer ? other_analyzer : field.index_analyzer),
        is_as_mapped_(field.term_vector.stored && !other_analyzer) {}

  void add(std::string_view text) {
    utf16_cursor offsets{text, next_offset_};
    if (analyzer_)
      add_tokens(text, offsets);
    else
      terms_[std::string{text}].occurrences.push_back(
          {next_position_++, offsets.at(0), offsets.at(text.size())});
    next_offset_ = static_cast<std::size_t>(offsets.at(text.size())) + 1;
  }

  void write(json_writer& out, const term_vector_request& request, const view& documents) {
    std::vector<const field_reader*> readers;
    for (const live_segment& each : documents.segments())
      if (const field_reader* reader = each.data().field(field_.name))
        readers.push_back(reader);
    if (request.term_statistics || request.filter)
      for (const field_reader* reader : readers)
        count_in(*reader, request.term_statistics);
    if (request.filter)
      keep_best(*request.filter, sum_of(readers, &field_reader::docs_with_terms));

    out.key(field_.name).begin_object();
    if (request.field_statistics)
      write_statistics(out, readers);
    out.key("terms").begin_object();
    for (const auto& [term, entry] : terms_)
      write_entry(out.key(term), entry, request);
    out.end_object().end_object();
  }

private:
  void add_tokens(std::string_view text, utf16_cursor& offsets) {
    token_list list;
    analyzer_->analyze(text, list);
    for (const token& each : list.tokens)
      terms_[std::string{list.term(each)}].occurrences.push_back(
          {next_position_ + each.position, offsets.at(each.start), offsets.at(each.end)});
    next_position_ += list.position_count + field_.position_gap;
  }

  void count_in(const field_reader& reader, bool counts_tokens) {
    term_cursor cursor = reader.terms();
    for (auto& [term, entry] : terms_) {
      if (!cursor.find(term))
        continue;
      entry.doc_frequency += cursor.list().doc_count;
      if (counts_tokens)
        entry.total_frequency += token_count(reader, cursor.list());
    }
  }

  static std::int64_t token_count(const field_reader& reader, const postings_place& place) {
    if (reader.layout().postings < postings_detail::frequencies)
      return place.doc_count;
    return static_cast<std::int64_t>(reader.list(place).total_frequency());
  }

  void keep_best(const term_vector_filter& filter, std::int64_t doc_count) {
    std::vector<std::pair<float, std::string>> ranked;
    for (auto& [term, entry] : terms_) {
      const std::int64_t frequency = std::ssize(entry.occurrences);
      const auto length = static_cast<std::int64_t>(utf16_size(term));
      if (frequency < filter.min_term_freq || frequency > filter.max_term_freq ||
          entry.doc_frequency < std::max<std::int64_t>(filter.min_doc_freq, 1) ||
          entry.doc_frequency > filter.max_doc_freq || length < filter.min_word_length ||
          (filter.max_word_length > 0 && length > filter.max_word_length))
        continue;
      const double rarity =
          static_cast<double>(doc_count + 1) / static_cast<double>(entry.doc_frequency + 1);
      entry.score = static_cast<float>(frequency) * static_cast<float>(std::log(rarity) + 1);
      ranked.emplace_back(-entry.score, term);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), static_cast<std::size_t>(filter.max_num_terms)));
    auto all = std::exchange(terms_, {});
    for (const auto& [rank, term] : ranked)
      terms_.insert(all.extract(term));
  }

  template <class Count>
  static std::int64_t sum_of(const std::vector<const field_reader*>& readers, Count count) {
    std::uint64_t sum = 0;
    for (const field_reader* reader : readers)
      sum += (reader->*count)();
    return static_cast<std::int64_t>(sum);
  }

  static void write_statistics(json_writer& out, const std::vector<const field_reader*>& readers) {
    out.key("field_statistics").begin_object();
    out.key("sum_doc_freq").integer(sum_of(readers, &field_reader::posting_count));
    out.key("doc_count").integer(sum_of(readers, &field_reader::docs_with_terms));
    out.key("sum_ttf").integer(sum_of(readers, &field_reader::token_count));
    out.end_object();
  }

  void write_entry(json_writer& out, const term_vector_entry& entry,
                   const term_vector_request& request) const {
    out.begin_object();
    if (request.term_statistics && entry.doc_frequency > 0)
      out.key("doc_freq").integer(entry.doc_frequency).key("ttf").integer(entry.total_frequency);
    out.key("term_freq").integer(std::ssize(entry.occurrences));
    const bool positions = request.positions && (!is_as_mapped_ || field_.term_vector.positions);
    const bool offsets = request.offsets && (!is_as_mapped_ || field_.term_vector.offsets);
    if (positions || offsets) {
      out.key("tokens").begin_array();
      for (const occurrence& each : entry.occurrences) {
        out.begin_object();
        if (positions)
          out.key("position").integer(each.position);
        if (offsets) {
          out.key("start_offset").integer(each.start);
          out.key("end_offset").integer(each.end);
        }
        out.end_object();
      }
      out.end_array();
    }
    if (request.filter)
      out.key("score").real(entry.score);
    out.end_object();
  }

  const field_mapping& field_;
  std::shared_ptr<const analyzer> analyzer_;
  /// Whether to show only what the mapping's `term_vector` names.
  bool is_as_mapped_;
  std::map<std::string, term_vector_entry> terms_;
  std::uint32_t next_position_ = 0;
  std::size_t next_offset_ = 0;
};

bool is_wanted(const field_mapping& field, const term_vector_request& request) {
  if (!field.indexed || (field.type != field_type::text && field.type != field_type::keyword))
    return false;
  if (!request.fields)
    return request.document != nullptr ? !is_metadata_field(field.name) : field.term_vector.stored;
  return !is_metadata_field(field.name) &&
         std::ranges::any_of(*request.fields, [&](const std::string& pattern) {
           return matches_wildcard(pattern, field.name);
         });
}

/// Null unless the request names one for the field.
std::shared_ptr<const analyzer> chosen_analyzer(const term_vector_request& request,
                                                const mapping& fields, std::string_view field) {
  const json_value* name = request.analyzers == nullptr ? nullptr : request.analyzers->find(field);
  if (name == nullptr)
    return nullptr;
  auto found = fields.find_analyzer(name->as_text());
  if (!found)
    throw error{errors::illegal_argument, "failed to find analyzer [{}]", name->text()};
  return found;
}

}  // namespace

void write_term_vectors(json_writer& out, const term_vector_request& request,
                        const source_document& document, std::shared_ptr<const mapping> fields,
                        const view& documents) {
  document_parser parser;
  auto outcome = parser.parse(*fields, document);
  const std::shared_ptr<const mapping> mapped = fields;
  if (const auto* update = std::get_if<mapping_update>(&outcome)) {
    fields = fields->merge(update->json);
    outcome = parser.parse(*fields, document);
  }
  const auto& parsed = std::get<parsed_document>(outcome);

  std::map<std::string_view, term_vector> vectors;
  for (const field_value& value : parsed.values) {
    const field_mapping& field = *value.field;
    if (value.part != parsed.nested_count || !is_wanted(field, request) ||
        mapped->find(field.name) == nullptr)
      continue;
    vectors.try_emplace(field.name, field, chosen_analyzer(request, *fields, field.name))
        .first->second.add(parsed.text(value));
  }
  out.begin_object();
  for (auto& [name, vector] : vectors)
    vector.write(out, request, documents);
  out.end_object();
}

}  // namespace troupe

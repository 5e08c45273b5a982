#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/analysis/analyzer.hpp"
#include "engine/analysis/token_list.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/query/description.hpp"
#include "engine/query/field_queries.hpp"
#include "engine/query/likeness.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/query/text/field_list.hpp"
#include "engine/query/text/text_options.hpp"

namespace troupe {
namespace {

constexpr std::string_view likeness_type = "more_like_this";
/// The rest of a liked text is not looked at.
constexpr std::size_t max_text_tokens = 5000;
constexpr std::size_t all_tokens = std::numeric_limits<std::size_t>::max();

struct example_document {
  /// Null if there is no such document.
  const json_value* source = nullptr;
  /// Absent for a document that the query spells out.
  std::optional<std::string> id{};
  std::vector<std::string> fields{};
  const json_value* analyzers = nullptr;
};

struct examples {
  std::vector<std::string_view> texts;
  std::vector<example_document> documents;
};

struct like_request {
  examples liked;
  examples unliked;
  std::optional<std::vector<std::string>> fields;
  std::shared_ptr<const analyzer> chain;
  std::set<std::string, std::less<>> stop_words;
  std::uint32_t min_frequency = 2;
  /// In UTF-16 code units. 0 sets no limit.
  std::uint32_t min_length = 0;
  std::uint32_t max_length = 0;
  bool includes_liked = false;
  bool refuses_other_types = true;
  likeness like;
  float boost = 1;
};

example_document read_document(query_reader& reader, const json_value& item) {
  example_document example;
  document_reference reference;
  for (const json_value& member : item) {
    const std::string_view key = member.key();
    if (key == "_index")
      reference.index = member.as_text();
    else if (key == "_id")
      example.id = member.as_text();
    else if (key == "routing")
      reference.routing = member.as_text();
    else if (key == "doc")
      example.source = &member.as_object();
    else if (key == "fields")
      example.fields = member.as_texts();
    else if (key == "per_field_analyzer")
      example.analyzers = &member.as_object();
    else
      throw error{errors::parse, "failed to parse More Like This item. unknown field [{}]", key};
  }
  if (example.id.has_value() == (example.source != nullptr))
    throw error{errors::parse, "failed to parse More Like This item. {}",
                example.id ? "either [id] or [doc] can be specified, but not both!"
                           : "neither [id] nor [doc] is specified!"};
  if (example.id) {
    reference.id = *example.id;
    example.source = reader.look_up(std::move(reference));
  }
  return example;
}

void read_examples(query_reader& reader, const json_value& option, examples& out) {
  const auto read_one = [&](const json_value& item) {
    if (!item.is(json_kind::object)) {
      out.texts.push_back(item.as_text());
      return;
    }
    reader.count_clauses(1);
    out.documents.push_back(read_document(reader, item));
  };
  if (option.is(json_kind::array))
    std::ranges::for_each(option, read_one);
  else
    read_one(option);
}

/// False if the option is not about which terms are chosen.
bool read_selection(const json_value& option, like_request& request) {
  const std::string_view key = option.key();
  const auto count = [&option] {  // As in Elasticsearch, a negative limit is none.
    return option.as_integer() < 0 ? 0 : read_at_least(option, 0);
  };
  if (key == "max_query_terms")
    request.like.max_terms = read_at_least(option, 1);
  else if (key == "min_term_freq")
    request.min_frequency = count();
  else if (key == "min_doc_freq")
    request.like.min_doc_frequency = count();
  else if (key == "max_doc_freq")
    request.like.max_doc_frequency = count();
  else if (key == "min_word_length")
    request.min_length = count();
  else if (key == "max_word_length")
    request.max_length = count();
  else if (key == "stop_words")
    for (std::string& word : option.as_texts())
      request.stop_words.insert(std::move(word));
  else
    return false;
  return true;
}

like_request read_request(query_reader& reader, const json_value& body) {
  like_request request;
  for (const json_value& option : body) {
    const std::string_view key = option.key();
    if (key == "like" || key == "unlike")
      read_examples(reader, option, key == "like" ? request.liked : request.unliked);
    else if (key == "fields")
      request.fields = option.as_texts();
    else if (key == "analyzer")
      request.chain = read_analyzer(reader, likeness_type, option);
    else if (key == "minimum_should_match")
      request.like.minimum = read_minimum(option).value_or("30%");
    else if (key == "boost_terms")
      request.like.term_boost = static_cast<float>(option.as_double());
    else if (key == "include")
      request.includes_liked = option.as_bool();
    else if (key == "fail_on_unsupported_field")
      request.refuses_other_types = option.as_bool();
    else if (!read_selection(option, request))
      reader.read_common_option("mlt", option, request.boost);
  }
  if (request.liked.texts.empty() && request.liked.documents.empty())
    throw error{errors::parsing, "more_like_this requires 'like' to be specified"};
  if (request.fields && request.fields->empty())
    throw error{errors::parsing, "more_like_this requires 'fields' to be non-empty"};
  if (request.like.term_boost < 0 || !std::isfinite(request.like.term_boost))
    throw error{errors::illegal_argument, "[boost_terms] must be a positive number"};
  return request;
}

bool has_words(const field_mapping& field) noexcept {
  return (field.type == field_type::text || field.type == field_type::keyword) &&
         field.term_prefix.empty() && !is_metadata_field(field.name);
}

/// The names and patterns of the fields to compare, with aliases resolved.
std::vector<std::string> names_of_fields(const mapping& fields, const like_request& request) {
  std::vector<std::string> names;
  if (!request.fields) {
    for (weighted_pattern& each : default_fields(fields))
      names.push_back(std::move(each.pattern));
    if (names == std::vector<std::string>{"*"} &&
        !(request.liked.texts.empty() && request.unliked.texts.empty()))
      throw error{errors::illegal_argument,
                  "[more_like_this] query cannot infer the field to analyze the free text, you "
                  "should update the [index.query.default_field] index setting to a field that "
                  "exists in the mapping or set the [fields] option in the query."};
    return names;
  }
  for (const std::string& name : *request.fields) {
    const field_mapping* field = fields.find(name);
    if (field == nullptr || has_words(*field))
      names.push_back(field == nullptr ? name : field->name);
    else if (request.refuses_other_types)
      throw error{errors::illegal_argument,
                  "more_like_this only supports text/keyword fields: [{}]", name};
  }
  return names;
}

using term_counts = std::map<std::string, std::uint32_t, std::less<>>;
/// By the name of the field.
using field_counts = std::map<std::string_view, term_counts>;

/// Counts the terms of examples.
class term_counter {
public:
  term_counter(query_reader& reader, const like_request& request,
               const std::vector<std::string>& names) noexcept
      : reader_(reader), request_(request), names_(names) {}

  [[nodiscard]] term_counts of_texts(const examples& given, std::size_t max_tokens) const {
    const field_mapping* first = reader_.find(names_.front());
    std::shared_ptr<const analyzer> chain = request_.chain;
    if (!chain)
      chain =
          first == nullptr ? reader_.fields()->find_analyzer("default") : first->search_analyzer;
    term_counts counts;
    for (const std::string_view text : given.texts)
      add_terms(first, chain.get(), text, max_tokens, counts);
    return counts;
  }

  [[nodiscard]] field_counts of_documents(const examples& given) const {
    field_counts counts;
    for (const example_document& document : given.documents)
      if (document.source != nullptr)
        for (const field_mapping* field : fields_of(document))
          add_field(document, *field, counts[field->name]);
    return counts;
  }

private:
  /// A document that is spelled out offers all its fields, unless it names some.
  [[nodiscard]] std::set<const field_mapping*> fields_of(const example_document& document) const {
    static const std::vector<std::string> all{"*"};
    const std::vector<std::string>& usual = document.id ? names_ : all;
    std::set<const field_mapping*> found;
    for (const std::string& name : document.fields.empty() ? usual : document.fields) {
      const std::vector<const field_mapping*> matches = reader_.fields()->matching(name);
      reader_.count_text(name, matches.size());
      for (const field_mapping* field : matches)
        if (has_words(*field) && field->indexed)
          found.insert(field);
    }
    return found;
  }

  void add_field(const example_document& document, const field_mapping& field,
                 term_counts& counts) const {
    const json_value* other =
        document.analyzers == nullptr ? nullptr : document.analyzers->find(field.name);
    const auto chain =
        other == nullptr ? field.index_analyzer : read_analyzer(reader_, likeness_type, *other);
    // As in Elasticsearch, a stored document shows no copied values, and others no nested ones.
    std::vector<const field_mapping*> origins = source_fields_of(*reader_.fields(), field);
    if (document.id)
      origins.resize(1);
    else if (!field.nested_path.empty())
      return;
    for (const field_mapping* origin : origins)
      for (const json_value* value : scalars_at(*document.source, origin->name))
        add_terms(&field, chain.get(), value->text(), all_tokens, counts);
  }

  /// Without `chain`, `text` is one value of `field`.
  void add_terms(const field_mapping* field, const analyzer* chain, std::string_view text,
                 std::size_t max_tokens, term_counts& counts) const {
    reader_.count_text(text, 1);
    if (chain == nullptr) {
      ++counts[parse_term(*field, text)];
      return;
    }
    token_list list;
    chain->analyze(text, list);
    list.tokens.resize(std::min(list.tokens.size(), max_tokens));
    for (const token& each : list.tokens)
      ++counts[std::string{list.term(each)}];
  }

  query_reader& reader_;
  const like_request& request_;
  const std::vector<std::string>& names_;
};

std::vector<likeness::word> telling_words(const term_counts& liked, const term_counts& unliked,
                                          const like_request& request) {
  std::vector<likeness::word> words;
  for (const auto& [term, frequency] : liked) {
    const std::size_t length = utf16_size(term);
    if (frequency >= request.min_frequency && length >= request.min_length &&
        (request.max_length == 0 || length <= request.max_length) &&
        !request.stop_words.contains(term) && !unliked.contains(term))
      words.push_back({term, frequency});
  }
  return words;
}

void gather_words(query_reader& reader, const std::vector<std::string>& names,
                  like_request& request) {
  const term_counter counter{reader, request, names};
  // Elasticsearch reads unliked documents only beside liked ones, and texts only as the first
  // field.
  field_counts unliked;
  if (!request.liked.documents.empty())
    unliked = counter.of_documents(request.unliked);
  term_counts& unliked_first = unliked[names.front()];
  unliked_first.merge(counter.of_texts(request.unliked, all_tokens));

  likeness& like = request.like;
  for (const auto& [name, counts] : counter.of_documents(request.liked))
    like.of_documents.push_back(
        {{reader.find(name)}, telling_words(counts, unliked[name], request)});
  if (!request.liked.texts.empty()) {
    likeness::contest& texts = like.of_texts.emplace_back();
    texts.words =
        telling_words(counter.of_texts(request.liked, max_text_tokens), unliked_first, request);
    for (const std::string& name : names)
      if (const field_mapping* field = reader.find(name))
        texts.fields.push_back(field);
    like.texts.assign(request.liked.texts.begin(), request.liked.texts.end());
  }
  for (const auto* contests : {&like.of_documents, &like.of_texts})
    for (const likeness::contest& each : *contests)
      reader.count_clauses(std::min<std::size_t>(each.words.size(), like.max_terms));
}

query build(query_reader& reader, like_request& request) {
  reader.count_clauses(request.fields ? request.fields->size() : 0);
  const std::vector<std::string> names = names_of_fields(*reader.fields(), request);
  if (names.empty())
    return {};
  gather_words(reader, names, request);
  query similar{more_like_this_query{std::make_shared<const likeness>(std::move(request.like))}};

  std::vector<operand> ids;
  for (const example_document& document : request.liked.documents)
    if (document.id && !request.includes_liked)
      ids.push_back({*document.id});
  if (ids.empty())
    return similar;
  bool_query others;
  others.should.push_back(std::move(similar));
  others.must_not.push_back(equal_to_any(*reader.find(id_field), ids, reader.context()));
  return {std::move(others)};
}

}  // namespace

query read_more_like_this(query_reader& reader, const json_value& body) {
  like_request request = read_request(reader, body);
  if (reader.fields() == nullptr)
    return {};
  return boosted(reader.on_index([&] { return build(reader, request); }), request.boost);
}

std::string describe(const more_like_this_query& node) {
  const std::vector<std::string>& texts = node.like->texts;
  return texts.empty() ? "like:null" : fmt::format("like:[{}]", fmt::join(texts, ", "));
}

}  // namespace troupe

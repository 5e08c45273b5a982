#include "tests/engine/search/model_collection.hpp"

#include <cmath>
#include <deque>
#include <limits>

#include "engine/analysis/analyzer.hpp"
#include "engine/index/segment_builder.hpp"
#include "engine/index/segment_merger.hpp"
#include "tests/support/manual_executor.hpp"

namespace troupe {
namespace {

field_mapping make_field(std::string name, field_layout layout) {
  field_mapping field;
  field.name = std::move(name);
  field.layout = layout;
  if (layout.norms)
    field.index_analyzer = built_in_analyzer("whitespace");
  return field;
}

}  // namespace

std::uint32_t dice::skewed(std::uint32_t limit) {
  const double share = static_cast<double>(engine_() >> 11) / 0x1p53;
  return static_cast<std::uint32_t>(std::pow(limit + 1.0, share)) - 1;
}

model_fields::model_fields()
    : body(make_field("body", {postings_detail::positions, true})),
      note(make_field("note", {postings_detail::positions, true})),
      label(make_field("label", {postings_detail::documents, true})),
      tag(make_field("tag", {postings_detail::documents, false, column_kind::ordinals})),
      host(make_field("host", tag.layout)),
      code(make_field("code", {postings_detail::documents})),
      time(make_field("time", {postings_detail::none, false, column_kind::numbers, true})),
      price(make_field("price", time.layout)),
      level(make_field("level", {postings_detail::none, false, column_kind::numbers})) {
  note.similarity.bm25 = {0.4F, 1};
}

struct model_collection::draft {
  void add(const field_mapping& field, const std::string& text, std::int64_t number) {
    parsed.values.push_back({&field, number, static_cast<std::uint32_t>(parsed.bytes.size()),
                             static_cast<std::uint32_t>(text.size()), parsed.nested_count});
    parsed.bytes += text;
  }

  std::string id;
  parsed_document parsed;
};

std::string model_collection::draw_term(const field_mapping& field, dice& random) const {
  if (&field == &fields_.host)
    return "a-long-shared-prefix-" + std::to_string(random.skewed(60));
  return "w" + std::to_string(random.skewed(&field == &fields_.body ? 3000 : 400));
}

std::int64_t model_collection::draw_number(const field_mapping& field, dice& random) const {
  using limits = std::numeric_limits<std::int64_t>;
  if (&field == &fields_.time)
    return random.below(root_count_ * 3);
  if (&field == &fields_.level)
    return random.below(5);
  if (random.one_in(2000))
    return random.among({limits::min(), limits::max(), std::int64_t{1} << 40});
  return std::int64_t{random.skewed(100'000)} - 3;
}

void model_collection::add_text(draft& document, const field_mapping& field, std::uint32_t words,
                                dice& random) {
  model_document::field& model = documents_.back().fields[&field];
  std::uint32_t position = 0;
  for (std::uint32_t values = random.one_in(8) ? 2 : 1; values > 0; --values) {
    std::string text;
    for (std::uint32_t word = 0; word < words; ++word, ++model.token_count) {
      const std::string term = draw_term(field, random);
      text += term + " ";
      model.terms[term].push_back(position++);
    }
    position += field.position_gap;
    document.add(field, text, 0);
  }
}

void model_collection::add_part(draft& document, bool nested, dice& random) {
  model_document& model = documents_.emplace_back();
  model.nested = nested;
  const auto add_keywords = [&](const field_mapping& field, std::uint32_t count) {
    for (; count > 0; --count) {
      const std::string term = draw_term(field, random);
      model.fields[&field].terms[term].push_back(0);
      document.add(field, term, 0);
    }
  };
  const auto add_number = [&](const field_mapping& field, std::int64_t number) {
    model.fields[&field].numbers.push_back(number);
    document.add(field, {}, number);
  };
  if (!random.one_in(20))
    add_text(document, fields_.body, random.one_in(200) ? 600 : random.below(24), random);
  if (random.one_in(40))
    add_text(document, fields_.note, 1 + random.below(8), random);
  if (random.one_in(4))
    add_text(document, fields_.label, 1 + random.below(5), random);
  add_keywords(fields_.tag, random.below(3));
  add_keywords(fields_.host, random.one_in(500) ? 0 : 1);
  add_keywords(fields_.code, 1);
  add_number(fields_.level, draw_number(fields_.level, random));
  if (!nested)
    add_number(fields_.time, static_cast<std::int64_t>(roots_ * 3 + random.below(40)));
  for (std::uint32_t count = random.one_in(300) ? random.below(4) : 1; count > 0; --count)
    add_number(fields_.price, draw_number(fields_.price, random));
}

live_segment model_collection::add_segment(std::size_t root_count, dice& random) {
  const std::size_t base = documents_.size();
  std::deque<draft> drafts;
  std::vector<new_document> documents;
  for (std::size_t root = 0; root < root_count; ++root, ++roots_) {
    draft& document = drafts.emplace_back();
    document.id = std::to_string(roots_);
    const std::size_t first = documents_.size();
    for (; has_nested_ && random.one_in(6); ++document.parsed.nested_count)
      add_part(document, true, random);
    add_part(document, false, random);
    if (has_deleted_ && root > 0 && random.one_in(5))
      for (std::size_t part = first; part < documents_.size(); ++part)
        documents_[part].deleted = true;
    documents.push_back({document.id, {}, "{}", {}, &document.parsed});
  }
  manual_executor jobs;
  auto built = build_segment(disk_, std::to_string(files_++), documents, nullptr, jobs);
  auto deleted = std::make_shared<doc_bitset>(built->doc_count());
  for (doc_id doc = 0; doc < built->doc_count(); ++doc)
    if (documents_[base + doc].deleted)
      deleted->insert(doc);
  return live_segment{built, deleted};
}

live_segment model_collection::merge(const std::vector<live_segment>& last) {
  const auto first = documents_.end() - view{last}.doc_count();
  documents_.erase(
      std::remove_if(first, documents_.end(), [](const auto& each) { return each.deleted; }),
      documents_.end());
  manual_executor jobs;
  return live_segment{merge_segments(disk_, std::to_string(files_++), last, {false}, jobs)};
}

model_collection::model_collection(std::uint64_t seed, std::size_t root_count)
    : root_count_(root_count), has_nested_(seed % 3 == 1), has_deleted_(seed % 2 == 1) {
  if (seed % 4 == 2)
    fields_.body.similarity.kind = fields_.tag.similarity.kind = similarity_kind::classic;
  if (seed % 5 == 3)
    fields_.note.similarity.kind = fields_.label.similarity.kind = similarity_kind::boolean;
  dice random{seed};
  std::vector<live_segment> segments;
  while (roots_ < root_count) {
    const std::size_t left = root_count - roots_;
    const std::size_t size = left < root_count / 8 + 4 ? left : left / 2 + random.below(left / 2);
    if (size < 3 || random.one_in(2)) {
      segments.push_back(add_segment(size, random));
    } else {
      std::vector<live_segment> inputs;
      for (const std::size_t part : {size / 3, std::size_t{1}, size - size / 3 - 1})
        inputs.push_back(add_segment(part, random));
      segments.push_back(merge(inputs));
    }
  }
  view_ = view{std::move(segments)};
}

}  // namespace troupe

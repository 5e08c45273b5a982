#include "engine/phases/shard_statistics.hpp"

#include <string>

namespace troupe {

message<schema::Statistics> to_message(const statistics& numbers) {
  message_builder<schema::Statistics> result;
  auto fields = result->initFields(static_cast<unsigned>(numbers.size()));
  unsigned next_field = 0;
  for (const auto& [name, counts] : numbers) {
    auto field = fields[next_field++];
    field.setName(as_data(name));
    field.setDocCount(counts.doc_count);
    field.setTokenCount(counts.token_count);
    auto terms = field.initTerms(static_cast<unsigned>(counts.doc_frequencies.size()));
    unsigned next_term = 0;
    for (const auto& [text, doc_count] : counts.doc_frequencies) {
      auto term = terms[next_term++];
      term.setText(as_data(text));
      term.setDocCount(doc_count);
    }
  }
  return std::move(result).finish();
}

void add_statistics(statistics& sum, schema::Statistics::Reader shard) {
  for (const auto field : shard.getFields()) {
    field_statistics& counts = sum[std::string{as_view(field.getName())}];
    counts.doc_count += field.getDocCount();
    counts.token_count += field.getTokenCount();
    for (const auto term : field.getTerms())
      counts.doc_frequencies[std::string{as_view(term.getText())}] += term.getDocCount();
  }
}

}  // namespace troupe

#include "actors/protocol/reader.hpp"

namespace troupe {

caf::error save_search(caf::serializer& out, const travelling_search& search) {
  const auto* const parsed = std::get_if<parsed_search>(&search);
  wire<schema::Search> source =
      parsed != nullptr ? parsed->source() : std::get<wire<schema::Search>>(search);
  return inspect(out, source);
}

caf::error load_search(caf::deserializer& in, travelling_search& search) {
  return inspect(in, search.emplace<wire<schema::Search>>());
}

}  // namespace troupe

#include "actors/protocol/reader.hpp"

namespace troupe {

caf::error save_search(caf::serializer& out, const parsed_search& search) {
  wire<schema::Search> source = search.source();
  return inspect(out, source);
}

caf::error load_search(caf::deserializer& in, parsed_search& search) {
  wire<schema::Search> source;
  if (caf::error failure = inspect(in, source))
    return failure;
  const auto parsed = attempt([&] { search = parsed_search{std::move(source)}; });
  return parsed.ok() ? caf::error{} : to_caf_error(parsed.failure());
}

}  // namespace troupe

#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_search_shards_routes(router& /*routes*/) {}

}  // namespace troupe

#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_paging_routes(router& /*routes*/) {}

}  // namespace troupe

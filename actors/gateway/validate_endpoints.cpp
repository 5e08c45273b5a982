#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_validate_routes(router& /*routes*/) {}

}  // namespace troupe

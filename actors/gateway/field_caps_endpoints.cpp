#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_field_caps_routes(router& /*routes*/) {}

}  // namespace troupe

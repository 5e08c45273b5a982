#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_explain_routes(router& /*routes*/) {}

}  // namespace troupe

#include "actors/gateway/endpoints.hpp"

namespace troupe {

void add_term_vector_routes(router& /*routes*/) {}

}  // namespace troupe

#include "actors/gateway/endpoints.hpp"

namespace troupe {

router all_routes() {
  router routes;
  add_alias_routes(routes);
  add_analyze_routes(routes);
  add_cat_cluster_routes(routes);
  add_cat_index_routes(routes);
  add_cluster_state_routes(routes);
  add_explain_allocation_routes(routes);
  add_explain_routes(routes);
  add_field_caps_routes(routes);
  add_get_routes(routes);
  add_health_routes(routes);
  add_index_routes(routes);
  add_maintenance_routes(routes);
  add_mapping_routes(routes);
  add_membership_routes(routes);
  add_node_routes(routes);
  add_paging_routes(routes);
  add_recovery_routes(routes);
  add_remote_routes(routes);
  add_search_routes(routes);
  add_search_shards_routes(routes);
  add_settings_routes(routes);
  add_stats_routes(routes);
  add_term_vector_routes(routes);
  add_validate_routes(routes);
  add_write_routes(routes);
  return routes;
}

}  // namespace troupe

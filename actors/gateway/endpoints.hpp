#pragma once

#include "actors/gateway/router.hpp"

// The families of endpoints. Each has a file of its own, and a line in `all_routes`.
namespace troupe {

void add_alias_routes(router& routes);
void add_analyze_routes(router& routes);
void add_cat_cluster_routes(router& routes);
void add_cat_index_routes(router& routes);
void add_cluster_state_routes(router& routes);
void add_explain_allocation_routes(router& routes);
void add_explain_routes(router& routes);
void add_field_caps_routes(router& routes);
void add_get_routes(router& routes);
void add_health_routes(router& routes);
void add_index_routes(router& routes);
void add_maintenance_routes(router& routes);
void add_mapping_routes(router& routes);
void add_membership_routes(router& routes);
void add_node_routes(router& routes);
void add_paging_routes(router& routes);
void add_recovery_routes(router& routes);
void add_remote_routes(router& routes);
void add_search_routes(router& routes);
void add_search_shards_routes(router& routes);
void add_settings_routes(router& routes);
void add_stats_routes(router& routes);
void add_term_vector_routes(router& routes);
void add_validate_routes(router& routes);
void add_write_routes(router& routes);

[[nodiscard]] router all_routes();

}  // namespace troupe

#pragma once

namespace caf {
class actor_system_config;
}

namespace troupe {

/// Registers what searches and gets send to other nodes and to other clusters.
void add_read_messages(caf::actor_system_config& config);

}  // namespace troupe

#include "actors/protocol/metadata.hpp"

#include <caf/actor_system_config.hpp>

namespace troupe {

void add_metadata_messages(caf::actor_system_config& config) {
  config.add_message_type<wire<schema::MetadataWait>>("MetadataWait");
  config.add_message_type<wire<schema::MetadataCopyRequest>>("MetadataCopyRequest");
  config.add_message_type<wire<schema::MetadataCopy>>("MetadataCopy");
}

}  // namespace troupe

#include "actors/protocol/shard.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/deserializer.hpp>
#include <caf/serializer.hpp>

namespace troupe {

void add_shard_messages(caf::actor_system_config& config) {
  config.add_message_type<wire<schema::WriteRequest>>("write_request")
      .add_message_type<write_answer>("write_answer")
      .add_message_type<wire<schema::ShardCommand>>("shard_command")
      .add_message_type<wire<schema::FollowRequest>>("follow_request")
      .add_message_type<wire<schema::FollowResponse>>("follow_response")
      .add_message_type<wire<schema::ReplicateRequest>>("replicate_request")
      .add_message_type<wire<schema::FileRequest>>("file_request")
      .add_message_type<wire<schema::LeaseRequest>>("lease_request")
      .add_message_type<wire<schema::LeaseGrant>>("lease_grant");
}

caf::error inspect(caf::serializer& out, write_answer& answer) {
  caf::error failure = inspect(out, answer.response);
  return failure ? failure : out(answer.copies);
}

caf::error inspect(caf::deserializer& in, write_answer& answer) {
  caf::error failure = inspect(in, answer.response);
  return failure ? failure : in(answer.copies);
}

}  // namespace troupe

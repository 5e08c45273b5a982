#include "actors/protocol/read_messages.hpp"

#include <caf/actor_system_config.hpp>

#include "actors/protocol/get.hpp"
#include "actors/protocol/reader.hpp"
#include "actors/protocol/remote.hpp"

namespace troupe {

void add_read_messages(caf::actor_system_config& config) {
  config.add_message_type<can_match_request>("CanMatchRequest");
  config.add_message_type<wire<schema::CanMatchResult>>("CanMatchResult");
  config.add_message_type<statistics_request>("StatisticsRequest");
  config.add_message_type<wire<schema::Statistics>>("Statistics");
  config.add_message_type<groups_request>("GroupsRequest");
  config.add_message_type<wire<schema::GroupsResult>>("GroupsResult");
  config.add_message_type<query_request>("QueryRequest");
  config.add_message_type<wire<schema::QueryResult>>("QueryResult");
  config.add_message_type<refine_request>("RefineRequest");
  config.add_message_type<wire<schema::RefineResult>>("RefineResult");
  config.add_message_type<wire<schema::FetchRequest>>("FetchRequest");
  config.add_message_type<wire<schema::FetchResult>>("FetchResult");
  config.add_message_type<wire<schema::ReleaseRequest>>("ReleaseRequest");
  config.add_message_type<wire<schema::HoldsRequest>>("HoldsRequest");
  config.add_message_type<wire<schema::HoldsResult>>("HoldsResult");
  config.add_message_type<wire<schema::GetRequest>>("GetRequest");
  config.add_message_type<wire<schema::GetResult>>("GetResult");
  config.add_message_type<wire<schema::LocateRequest>>("LocateRequest");
  config.add_message_type<wire<schema::LocateResult>>("LocateResult");
}

}  // namespace troupe

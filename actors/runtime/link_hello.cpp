#include "actors/runtime/link_hello.hpp"

#include <algorithm>

namespace troupe {

link_frame make_hello(const link_end& self, link_policy policy) {
  message_builder<schema::LinkFrame> frame;
  auto hello = frame->initHello();
  hello.setOldestVersion(oldest_protocol_version);
  hello.setNewestVersion(newest_protocol_version);
  hello.setIsMember(policy == link_policy::mesh);
  hello.setClusterUuid(self.cluster_uuid);
  hello.setNodeId(self.node_id);
  hello.setRun(self.run);
  hello.setAddress(self.address);
  return std::move(frame).finish();
}

link_greeting judge_hello(const link_frame& frame, const link_end& self, link_policy policy) {
  if (!frame->isHello())
    throw error{errors::not_linked, "it did not say hello"};
  const auto hello = frame->getHello();
  const std::uint32_t version = std::min(hello.getNewestVersion(), newest_protocol_version);
  if (version < std::max(hello.getOldestVersion(), oldest_protocol_version))
    throw error(errors::not_linked, "it speaks protocol versions {} to {}, and this node {} to {}",
                hello.getOldestVersion(), hello.getNewestVersion(), oldest_protocol_version,
                newest_protocol_version);
  if (hello.getIsMember() != (policy == link_policy::mesh))
    throw error{errors::not_linked,
                "a node's transport port is for its own cluster, and its remote port for others"};
  link_end other{hello.getClusterUuid().cStr(), hello.getNodeId().cStr(), hello.getRun(),
                 hello.getAddress().cStr()};
  if (policy == link_policy::mesh && other.cluster_uuid != self.cluster_uuid)
    throw error(errors::not_linked, "it belongs to the cluster [{}], and this node to [{}]",
                other.cluster_uuid, self.cluster_uuid);
  if (policy == link_policy::mesh && other.node_id == self.node_id)
    throw error{errors::not_linked, "it has the id of this node"};
  return {std::move(other), version};
}

}  // namespace troupe

// Each case breaks a promise that the product relies on, and expects the seeded runs to notice.

#include <absl/strings/match.h>

#include <boost/test/unit_test.hpp>
#include <caf/make_message.hpp>

#include "actors/runtime/transport.hpp"
#include "actors/runtime/wire.hpp"
#include "schema/link.capnp.h"
#include "schema/replication.capnp.h"
#include "schema/write.capnp.h"
#include "tests/harness/simulated_cluster.hpp"
#include "tests/simulation/run/seeded_run.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using link_frame = wire<schema::LinkFrame>;

constexpr std::uint64_t most_seeds = 100;
/// A value on the wire follows its size.
constexpr std::size_t size_bytes = sizeof(std::uint64_t);

/// Whether one of the first seeds has a problem that begins with `kind`.
bool is_caught(std::string_view kind, const std::function<void(simulated_cluster&)>& sabotage) {
  for (std::uint64_t seed = 0; seed < most_seeds; ++seed) {
    for (const std::string& problem : run_seed(seed, sabotage).problems) {
      if (problem.starts_with(kind)) {
        BOOST_TEST_MESSAGE("seed " << seed << ": " << problem);
        return true;
      }
    }
  }
  return false;
}

schema::LinkFrame::Piece::Reader piece_of(const outgoing_frame& frame) {
  return frame.content.get_as<link_frame>(0)->getPiece();
}

template <class T>
message<T> content_of(const outgoing_frame& frame) {
  return message_cast<T>(unflatten_message(as_view(piece_of(frame).getBytes()).substr(size_bytes)));
}

/// `change` must keep the content's size.
template <class T>
void tamper(outgoing_frame& frame, const std::function<void(typename T::Builder)>& change) {
  capnp::MallocMessageBuilder content;
  content.setRoot(*content_of<T>(frame));
  change(content.getRoot<T>());
  std::string bytes{as_view(piece_of(frame).getBytes()).substr(0, size_bytes)};
  bytes += flatten_message(content.getRoot<T>().asReader());

  message_builder<schema::LinkFrame> forged;
  forged->setTaken(frame.content.get_as<link_frame>(0)->getTaken());
  forged->setPiece(piece_of(frame));
  forged->getPiece().setBytes(as_data(bytes));
  frame.content = caf::make_message(std::move(forged).finish());
}

void acknowledge_at_once(const outgoing_frame& request) {
  message_builder<schema::LinkFrame> forged;
  auto piece = forged->initPiece();
  piece.setKind(schema::LinkFrame::Kind::ANSWER);
  piece.setNumber(piece_of(request).getNumber());
  piece.setIsLast(true);
  piece.setType("done");
  request.far_end.send(caf::make_message(std::move(forged).finish()));
}

BOOST_AUTO_TEST_SUITE(planted_faults)

BOOST_AUTO_TEST_CASE(a_disk_that_does_not_sync_the_log_is_caught) {
  BOOST_TEST(is_caught("lost write", [](simulated_cluster& cluster) {
    for (simulated_node& node : cluster)
      node.storage().ignore_syncs([](const std::string& path) {
        return absl::StrContains(path.substr(path.rfind('/')), "log");
      });
  }));
}

BOOST_AUTO_TEST_CASE(acknowledging_before_a_replica_has_the_write_is_caught) {
  BOOST_TEST(is_caught("lost write", [](simulated_cluster& cluster) {
    cluster.network().intercept([&cluster](outgoing_frame& frame) {
      // Only one way, so that the writes lag while the forged answers do not.
      if (frame.type() != "replicate_request" || frame.from > frame.to)
        return;
      cluster.network().delay(frame.from, frame.to, 100ms);
      acknowledge_at_once(frame);
    });
  }));
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_conditions_is_caught) {
  BOOST_TEST(is_caught("broken placement",
                       [](simulated_cluster& cluster) { cluster.etcd().ignore_conditions(); }));
}

BOOST_AUTO_TEST_CASE(a_lease_that_outlasts_a_pause_is_caught) {
  BOOST_TEST(is_caught("stale get", [](simulated_cluster& cluster) {
    for (simulated_node& node : cluster)
      node.options().pause_stops_clock = true;
  }));
}

BOOST_AUTO_TEST_CASE(a_retry_with_a_new_request_id_is_caught) {
  BOOST_TEST(is_caught("extra write", [](simulated_cluster& cluster) {
    cluster.network().intercept([&cluster](outgoing_frame& frame) {
      if (frame.type() == "write_request")
        tamper<schema::WriteRequest>(frame, [&](schema::WriteRequest::Builder request) {
          request.setRequestId(cluster.time().luck().bits());
        });
    });
  }));
}

BOOST_AUTO_TEST_CASE(a_refresh_that_passes_over_the_replicas_is_caught) {
  BOOST_TEST(is_caught("stale search", [](simulated_cluster& cluster) {
    cluster.network().intercept([](outgoing_frame& frame) {
      if (frame.type() == "shard_command" && content_of<schema::ShardCommand>(frame)->isExpose())
        tamper<schema::ShardCommand>(
            frame, [](schema::ShardCommand::Builder command) { command.setExpose(-1); });
    });
  }));
}

BOOST_AUTO_TEST_CASE(a_view_that_is_never_released_is_caught) {
  BOOST_TEST(is_caught("pinned", [](simulated_cluster& cluster) {
    cluster.network().intercept(
        [](outgoing_frame& frame) { frame.is_dropped = frame.type() == "ReleaseRequest"; });
  }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

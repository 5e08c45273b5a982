#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/runtime/parcel.hpp"
#include "actors/runtime/route_table.hpp"
#include "actors/runtime/transport.hpp"
#include "actors/runtime/wire.hpp"
#include "schema/link.capnp.h"

namespace troupe {

using link_frame = wire<schema::LinkFrame>;

namespace link_limits {
inline constexpr std::size_t piece_bytes = std::size_t{256} << 10;
/// How much may be on its way, unconfirmed. The rest waits in the link's queue.
inline constexpr std::size_t window_bytes = std::size_t{4} << 20;
/// With this much waiting, requests are rejected. Nobody could be told of a dropped answer or
/// notice, so those are taken until twice as much waits, and then the link is given up.
inline constexpr std::size_t queue_bytes = std::size_t{256} << 20;
inline constexpr std::size_t message_bytes = std::size_t{512} << 20;
inline constexpr std::size_t open_requests = 100'000;
}  // namespace link_limits

/// The traffic of one connection: pieces, the window, request numbers and signs of life. Messages
/// leave on the sender's thread and are delivered on the transport's. Any thread may `send`; the
/// other calls are its keeper's.
class node_link : public std::enable_shared_from_this<node_link> {
public:
  /// Called on any thread, and must only pass the news on.
  struct reports {
    /// Gets each of the first `greetings` frames.
    std::function<void(link_frame)> on_greeting;
    std::function<void(std::string why)> on_broken;
  };

  node_link(const node_context& context, std::shared_ptr<const route_table> routes,
            connection_ptr pipe, unsigned greetings, reports keeper);

  void listen();
  void send_hello(const link_frame& hello);
  void send_heartbeat();
  /// Delivers what has come since the greetings, and all that follows.
  void open(link_id id);

  void send(caf::mailbox_element_ptr mail, std::string_view node_id);
  [[nodiscard]] bool is_broken() const noexcept { return is_broken_; }
  /// False if it is broken, as it becomes here if it has been silent for too long.
  bool check_pulse();
  /// Sends a heartbeat if nothing else has been sent for a while.
  void show_life();

  /// Nothing is delivered once this returns.
  void close();
  /// After `close`.
  void fail_requests(const error& failure);

private:
  using time_point = std::chrono::steady_clock::time_point;
  using kind = schema::LinkFrame::Kind;

  struct outgoing {
    kind what;
    std::uint64_t number;
    parcel content;
    std::size_t bytes_sent = 0;
  };
  struct open_request {
    caf::strong_actor_ptr asker;
    caf::message_id id;
  };

  void break_off(std::string why);

  void answer(caf::mailbox_element& mail);
  // With `send_mutex_`.
  void admit_request(std::size_t bytes, std::string_view node_id) const;
  void enqueue(outgoing next);
  void fill_window();
  void transmit(message_builder<schema::LinkFrame> frame);

  // With `receive_mutex_`.
  void receive(const caf::message& content);
  void take(const link_frame& frame);
  void deliver(schema::LinkFrame::Piece::Reader last, std::string_view bytes);
  void settle(schema::LinkFrame::Piece::Reader last, std::string_view bytes);

  const node_context& context_;
  std::shared_ptr<const route_table> routes_;
  connection_ptr pipe_;
  reports keeper_;
  std::atomic<bool> is_broken_ = false;
  std::atomic<time_point> last_heard_;
  /// The other end's requests. It keeps to the same limit, unless it is at fault.
  std::atomic<std::int64_t> unanswered_ = 0;

  /// Held while delivering, and so taken before `send_mutex_`.
  std::recursive_mutex receive_mutex_;
  unsigned greetings_left_;
  /// 0 until it is open.
  link_id id_ = 0;
  std::vector<link_frame> early_;
  std::size_t early_weight_ = 0;
  std::string unfinished_;
  /// The sender of the requests that it delivers.
  caf::strong_actor_ptr return_address_;

  std::mutex send_mutex_;
  std::deque<outgoing> queue_;
  std::size_t queued_weight_ = 0;
  std::uint64_t sent_weight_ = 0;
  std::uint64_t confirmed_weight_ = 0;
  std::uint64_t taken_weight_ = 0;
  std::uint64_t told_weight_ = 0;
  time_point last_sent_;
  std::uint64_t last_request_ = 0;
  std::map<std::uint64_t, open_request> requests_;
};

[[nodiscard]] error no_link_to(std::string_view node_id);

}  // namespace troupe

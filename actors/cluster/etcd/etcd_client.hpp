#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/awaitable.hpp>

#include "actors/cluster/etcd/etcd_messages.hpp"
#include "actors/cluster/etcd/etcd_store.hpp"

namespace troupe {

namespace errors {
/// No connection could be made, so the request was not sent. That took no time to find out.
inline constexpr error_kind etcd_refused{"etcd_refused", 503};
}  // namespace errors

/// Makes HTTP requests of one of etcd's endpoints at a time, over connections that it keeps. Use it
/// from the one thread that runs its coroutines, which throw on any failure.
class etcd_client {
public:
  using duration = std::chrono::steady_clock::duration;
  class connection;
  using connection_ptr = std::shared_ptr<connection>;

  /// Throws `errors::illegal_argument` if the options are unfit.
  explicit etcd_client(const etcd_options& options);
  ~etcd_client();

  [[nodiscard]] std::size_t endpoints() const noexcept;
  /// The URL of the endpoint in use.
  [[nodiscard]] const std::string& url() const noexcept;
  /// Turns to the next endpoint. If that is another, the requests under way fail.
  void move_on();

  /// Gives the body of the answer, whatever its status.
  [[nodiscard]] boost::asio::awaitable<std::string> call(etcd_request request, duration patience);

  /// Begins a request whose answer has no end.
  [[nodiscard]] boost::asio::awaitable<connection_ptr> open_stream(etcd_request request,
                                                                   duration patience);
  /// Waits without a deadline.
  [[nodiscard]] static boost::asio::awaitable<std::string> next_line(connection_ptr stream);
  static void close(connection& stream);

private:
  struct parts;

  [[nodiscard]] boost::asio::awaitable<connection_ptr> send(etcd_request request,
                                                            duration patience);

  std::unique_ptr<parts> parts_;
};

}  // namespace troupe

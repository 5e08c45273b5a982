#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tests/system/loopback.hpp"

namespace troupe {

/// Passes connections on to another port of the test's, on a thread of its own. As a broken
/// network does, it can hold their bytes back without a word, and deliver them late.
class tcp_relay {
public:
  explicit tcp_relay(const reserved_port& target);
  ~tcp_relay();

  [[nodiscard]] std::string address() const { return port_.address(); }

  /// Holds the connections whose dialler says `mark` in its first bytes, or all for an empty one.
  void hold(std::string mark = {});
  void release();

private:
  struct side {
    int socket;
    /// What came from it and has yet to be passed on.
    std::string waiting;
    bool has_ended = false;
  };
  struct passage {
    side dialler;
    side target;
    std::string first_bytes;
  };

  void run();
  void accept_one();
  /// False once the passage has ended.
  bool serve(passage& each);
  [[nodiscard]] bool is_held(const passage& each);

  reserved_port port_;
  std::uint16_t target_;
  std::list<passage> passages_;
  std::mutex mutex_;
  std::optional<std::string> held_mark_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace troupe

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "actors/gateway/body_budget.hpp"
#include "actors/gateway/rest_api.hpp"

namespace troupe {

/// Turns the bytes of one connection into requests. After it has thrown, the connection is lost.
class request_reader {
public:
  /// The most that a request's line and headers may take.
  static constexpr std::size_t max_head_bytes = std::size_t{32} << 10;

  explicit request_reader(body_budget& budget);
  ~request_reader();

  /// Reads up to the end of a request, and returns how many bytes it took. Offer the rest again,
  /// with what follows it. Throws the error to answer with.
  std::size_t read(std::string_view bytes);

  /// Where the rest of a body of known length belongs, so that a socket can put it there. Report
  /// what arrives with `filled`.
  [[nodiscard]] std::span<char> body_gap() noexcept;
  void filled(std::size_t bytes) noexcept;

  [[nodiscard]] bool has_head() const noexcept;
  [[nodiscard]] bool has_request() const noexcept;
  /// True once, if the client waits for `100 Continue`.
  [[nodiscard]] bool take_expectation() noexcept;
  /// Whether the client will send another request after this one.
  [[nodiscard]] bool keep_alive() const noexcept;

  /// Hands over the request, and makes ready for the next.
  [[nodiscard]] http_request take();

private:
  class parser;
  struct state;
  std::unique_ptr<state> state_;
};

/// Such as `Not Found`.
[[nodiscard]] std::string_view status_phrase(unsigned status);

}  // namespace troupe

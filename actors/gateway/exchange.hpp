#pragma once

#include <absl/functional/any_invocable.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "actors/gateway/request.hpp"
#include "actors/gateway/rest_api.hpp"

namespace troupe {

/// One request and its answer: what the copies of a `responder` share.
class exchange final : public pending_request {
public:
  explicit exchange(absl::AnyInvocable<void(http_response)> deliver)
      : deliver_(std::move(deliver)) {}
  ~exchange() override;

  /// Reads how the answer is to be shown. Call it before the exchange is shared.
  void adopt(request asked, body_budget::share memory, std::string_view accept, bool has_text_form);
  [[nodiscard]] const request& asked() const noexcept { return asked_; }

  void send(std::uint16_t status, std::string json);
  void send_text(std::string text);
  void fail(const error& failure);
  /// Sends an error in the short form that Elasticsearch uses before it has found an endpoint.
  void refuse(std::uint16_t status, std::string_view reason);

  void add_header(std::string_view name, std::string_view value);
  void on_hang_up(job cancel);
  void hang_up() override;

private:
  void finish(std::uint16_t status, std::string json);
  void respond(http_response response);

  request asked_;
  body_budget::share memory_;
  bool pretty_ = false;
  bool yaml_ = false;
  bool error_trace_ = false;

  std::mutex mutex_;
  /// Null once the answer is sent.
  absl::AnyInvocable<void(http_response)> deliver_;
  std::string headers_;
  job cancel_;
  bool hung_up_ = false;
};

}  // namespace troupe

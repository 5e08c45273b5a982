#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "actors/gateway/request.hpp"
#include "actors/runtime/outcome.hpp"
#include "engine/base/executor.hpp"

namespace troupe {

class exchange;
class json_writer;

/// The duty to answer one request. Any thread may copy and use it. The first answer counts; if
/// every copy is dropped without one, the client gets a 500. To continue after an actor's answer:
///
///   ask(actor, question, or_fail(out, [out](answer found) { out.send(200, render(found)); }));
class responder {
public:
  explicit responder(std::shared_ptr<exchange> state) noexcept : exchange_(std::move(state)) {}

  /// The request. Hold a responder for as long as you read its body.
  [[nodiscard]] const request& asked() const noexcept;
  /// Keeps the request alive, for code that knows nothing of responders.
  [[nodiscard]] std::shared_ptr<const request> share_request() const noexcept;

  /// Sends JSON, after applying `filter_path`, `pretty` and `format`. HEAD gets no body.
  void send(std::uint16_t status, std::string json) const;
  /// Sends a 200 with plain text.
  void send_text(std::string text) const;
  /// Sends the failure's status and Elasticsearch's error body.
  void fail(const error& failure) const;

  /// Adds a `Warning` header to the answer.
  void warn(std::string_view text) const;
  /// Adds a header, such as `Location`, to the answer. `value` must hold no control character.
  void add_header(std::string_view name, std::string_view value) const;
  /// Has `cancel` called, on any thread, if the client hangs up before the answer is sent.
  void on_hang_up(job cancel) const;

private:
  std::shared_ptr<exchange> exchange_;
};

/// Writes the value of an `error` member: an object with `root_cause`, `type` and `reason`.
void write_error_with_root_cause(json_writer& out, const error& failure);

}  // namespace troupe

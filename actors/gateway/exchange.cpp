#include "actors/gateway/exchange.hpp"

#include <algorithm>
#include <array>

#include "actors/gateway/content.hpp"
#include "actors/gateway/filter_path.hpp"
#include "actors/gateway/layout.hpp"
#include "actors/gateway/responder.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

constexpr std::string_view json_headers =
    "X-Elastic-Product: Elasticsearch\r\nContent-Type: application/json\r\n";
constexpr std::string_view yaml_headers =
    "X-Elastic-Product: Elasticsearch\r\nContent-Type: application/yaml\r\n";
constexpr std::string_view text_headers =
    "X-Elastic-Product: Elasticsearch\r\nContent-Type: text/plain; charset=UTF-8\r\n";

/// Elasticsearch looks for a root cause only through its own exceptions, not Java's.
bool is_java_exception(const error& failure) {
  static constexpr auto types = std::to_array<std::string_view>(
      {"illegal_argument_exception", "illegal_state_exception", "number_format_exception",
       "date_time_parse_exception", "json_parse_exception", "x_content_parse_exception",
       "input_coercion_exception", "i_o_exception"});
  return std::ranges::find(types, failure.type()) != types.end();
}

const error& root_cause_of(const error& failure) {
  const error* const cause = failure.cause();
  const bool wraps_shards = failure.type() == "search_phase_execution_exception";
  if (cause != nullptr &&
      (wraps_shards || (!is_java_exception(failure) && !is_java_exception(*cause))))
    return root_cause_of(*cause);
  return failure;
}

void write_root_cause_and_members(json_writer& out, const error& failure) {
  write_root_cause(out.key("root_cause").begin_array(), root_cause_of(failure));
  write_error_members(out.end_array(), failure);
}

/// There is no stack to show, so the chain of causes stands for it.
std::string trace_of(const error& failure) {
  std::string trace = fmt::format("{}: {}", failure.type(), failure.reason());
  return failure.cause() == nullptr ? trace : trace + "\nCaused by: " + trace_of(*failure.cause());
}

std::string error_body(const error& failure, bool with_trace) {
  std::string body;
  json_writer out{body};
  write_root_cause_and_members(out.begin_object().key("error").begin_object(), failure);
  if (with_trace)
    out.key("stack_trace").string(trace_of(failure));
  out.end_object().key("status").integer(failure.status()).end_object();
  return body;
}

}  // namespace

void write_error_with_root_cause(json_writer& out, const error& failure) {
  write_root_cause_and_members(out.begin_object(), failure);
  out.end_object();
}

http_response error_response(const error& failure) {
  return {failure.status(), std::string{json_headers}, error_body(failure, false)};
}

exchange::~exchange() {
  if (deliver_)
    fail({errors::internal, "the request was dropped without an answer"});
}

void exchange::adopt(request asked, body_budget::share memory, std::string_view accept,
                     bool has_text_form) {
  asked_ = std::move(asked);
  memory_ = std::move(memory);
  pretty_ = asked_.boolean("pretty", false);
  error_trace_ = asked_.boolean("error_trace", false);
  std::ignore = asked_.boolean("human", false);
  const std::string_view format =
      asked_.text("format", accepts_only_yaml(accept) ? "yaml" : "json");
  const bool is_text = has_text_form && (format == "text" || format == "txt");
  if (format != "json" && format != "yaml" && !is_text)
    throw error(errors::illegal_argument, "format [{}] is not supported: use [json] or [yaml]",
                format);
  yaml_ = format == "yaml";
}

void exchange::send(std::uint16_t status, std::string json) {
  const auto sent = attempt([&] {
    const std::string_view paths = asked_.text("filter_path");
    const bool is_whole = paths.empty() || json.empty() || json.starts_with(R"({"error":)");
    finish(status, is_whole ? std::move(json) : apply_filter_path(json, paths));
  });
  if (!sent.ok())
    fail(sent.failure());
}

void exchange::send_text(std::string text) {
  respond({200, std::string{text_headers}, std::move(text)});
}

void exchange::fail(const error& failure) {
  finish(failure.status(), error_body(failure, error_trace_));
}

void exchange::refuse(std::uint16_t status, std::string_view reason) {
  std::string body;
  json_writer out{body};
  out.begin_object().key("error").string(reason).key("status").integer(status).end_object();
  finish(status, std::move(body));
}

void exchange::finish(std::uint16_t status, std::string json) {
  http_response response{status, std::string{yaml_ ? yaml_headers : json_headers}, std::move(json)};
  if ((yaml_ || pretty_) && !response.body.empty())
    response.body = yaml_ ? json_as_yaml(response.body) : pretty_json(response.body);
  respond(std::move(response));
}

void exchange::respond(http_response response) {
  std::unique_lock lock{mutex_};
  auto deliver = std::exchange(deliver_, nullptr);
  const job no_longer_needed = std::exchange(cancel_, nullptr);
  response.headers += headers_;
  lock.unlock();
  if (deliver)
    deliver(std::move(response));
}

void exchange::add_header(std::string_view name, std::string_view value) {
  // Clients refuse a response whose head is much larger.
  constexpr std::size_t max_header_bytes = std::size_t{8} << 10;
  const std::string line = fmt::format("{}: {}\r\n", name, value);
  const std::lock_guard lock{mutex_};
  if (headers_.size() + line.size() <= max_header_bytes && headers_.find(line) == std::string::npos)
    headers_ += line;
}

void exchange::on_hang_up(job cancel) {
  std::unique_lock lock{mutex_};
  if (!deliver_)
    return;
  if (!hung_up_) {
    cancel_ = std::move(cancel);
    return;
  }
  lock.unlock();
  cancel();
}

void exchange::hang_up() {
  std::unique_lock lock{mutex_};
  hung_up_ = true;
  job cancel = std::exchange(cancel_, nullptr);
  lock.unlock();
  if (cancel)
    cancel();
}

const request& responder::asked() const noexcept {
  return exchange_->asked();
}

std::shared_ptr<const request> responder::share_request() const noexcept {
  return {exchange_, &exchange_->asked()};
}

void responder::send(std::uint16_t status, std::string json) const {
  exchange_->send(status, std::move(json));
}

void responder::send_text(std::string text) const {
  exchange_->send_text(std::move(text));
}

void responder::fail(const error& failure) const {
  exchange_->fail(failure);
}

void responder::warn(std::string_view text) const {
  std::string quoted;
  for (const char each : text) {
    if (each == '"' || each == '\\')
      quoted += '\\';
    const auto byte = static_cast<unsigned char>(each);
    quoted += byte >= ' ' && byte <= '~' ? std::string{each} : fmt::format("%{:02X}", byte);
  }
  add_header("Warning", fmt::format("299 Elasticsearch-8.19.0-troupe \"{}\"", quoted));
}

void responder::add_header(std::string_view name, std::string_view value) const {
  exchange_->add_header(name, value);
}

void responder::on_hang_up(job cancel) const {
  exchange_->on_hang_up(std::move(cancel));
}

}  // namespace troupe

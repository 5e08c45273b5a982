#include "actors/cluster/etcd/etcd_messages.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <span>

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"

// The gateway spells bytes in base64 and 64-bit numbers as strings, and leaves out a member that is
// zero, false or empty.
namespace troupe {
namespace {

constexpr std::int64_t keys_per_page = 256;
// etcd's default limits.
constexpr std::size_t max_operations = 128;
constexpr std::size_t max_request_bytes = 1536 << 10;
/// More than what protobuf puts around a key and its value.
constexpr std::size_t operation_bytes = 32;
/// The limit on operations is on the sum of the widths along a path of nested transactions. So two
/// levels this wide under 64 conditions hold more writes than the limit on bytes lets through.
constexpr std::size_t nested_width = 32;

// gRPC's codes.
constexpr std::int64_t not_found = 5;
constexpr std::int64_t out_of_range = 11;

std::string base64(const std::string& bytes) {
  return absl::Base64Escape(bytes);
}

/// The first key that does not begin with `prefix`.
std::string end_of(std::string prefix) {
  ++prefix.back();
  return prefix;
}

std::int64_t number_in(const json_value& object, std::string_view name) {
  const json_value* const found = object.find(name);
  return found != nullptr ? found->as_integer() : 0;
}

bool flag_in(const json_value& object, std::string_view name) {
  const json_value* const found = object.find(name);
  return found != nullptr && found->as_bool();
}

std::string text_in(const json_value& object, std::string_view name) {
  const json_value* const found = object.find(name);
  return found != nullptr ? std::string{found->as_text()} : "";
}

std::string bytes_in(const json_value& object, std::string_view name) {
  std::string bytes;
  if (!absl::Base64Unescape(text_in(object, name), &bytes))
    throw error(errors::metadata_unavailable, "the [{}] in its answer is not base64", name);
  return bytes;
}

const json_value& member_of(const json_value& object, std::string_view name) {
  const json_value* const found = object.find(name);
  if (found == nullptr)
    throw error(errors::metadata_unavailable, "its answer has no [{}]", name);
  return *found;
}

std::uint64_t revision_in(const json_value& answer) {
  return static_cast<std::uint64_t>(number_in(member_of(answer, "header"), "revision"));
}

/// Throws unless it is JSON that tells of no error.
json_document read_answer(std::string_view text) {
  auto parsed = attempt([&] { return json_document{text}; });
  if (!parsed.ok())
    throw error(errors::metadata_unavailable, "it answered [{}]",
                text.substr(0, text.find('\n')).substr(0, 200));
  const json_value& root = parsed.value().root().as_object();
  const json_value* const complaint = root.find("error");
  if (complaint == nullptr && root.find("code") == nullptr)
    return std::move(parsed.value());
  // A stream's error is an object of its own.
  const json_value& details =
      complaint != nullptr && complaint->is(json_kind::object) ? *complaint : root;
  const std::int64_t code = number_in(details, "code");
  throw error(code == not_found || code == out_of_range ? errors::gone_from_etcd
                                                        : errors::metadata_unavailable,
              text_in(details, "message"));
}

store_entry read_entry(const json_value& pair, const std::string& prefix) {
  return {bytes_in(pair, "key").substr(prefix.size()), bytes_in(pair, "value"),
          static_cast<std::uint64_t>(number_in(pair, "mod_revision"))};
}

void write_operation(json_writer& out, const store_commit::write& write, const std::string& prefix,
                     std::int64_t lease) {
  out.begin_object().key(write.value.empty() ? "request_delete_range" : "request_put");
  out.begin_object().key("key").string(base64(prefix + write.key));
  if (!write.value.empty())
    out.key("value").string(base64(write.value));
  if (!write.value.empty() && write.is_leased)
    out.key("lease").string(std::to_string(lease));
  out.end_object().end_object();
}

/// Writes the member `success`, with at most `width` operations.
void write_operations(json_writer& out, std::span<const store_commit::write> writes,
                      std::size_t width, const std::string& prefix, std::int64_t lease) {
  std::size_t group = 1;
  while (group * width < writes.size())
    group *= nested_width;
  out.key("success").begin_array();
  for (std::size_t first = 0; first < writes.size(); first += group) {
    if (group == 1) {
      write_operation(out, writes[first], prefix, lease);
      continue;
    }
    out.begin_object().key("request_txn").begin_object();
    write_operations(out, writes.subspan(first, std::min(group, writes.size() - first)),
                     nested_width, prefix, lease);
    out.end_object().end_object();
  }
  out.end_array();
}

}  // namespace

etcd_messages::etcd_messages(std::string_view cluster_name)
    : prefix_(fmt::format("troupe/{}/", cluster_name)) {
  if (cluster_name.empty() || cluster_name.find('/') != std::string_view::npos)
    throw error(errors::illegal_argument,
                "the cluster's name [{}] must not be empty or hold a slash", cluster_name);
}

etcd_request etcd_messages::get(std::string_view key, std::uint64_t revision) const {
  return {"/v3/kv/range", fmt::format(R"({{"key":"{}","revision":"{}"}})",
                                      base64(prefix_ + std::string{key}), revision)};
}

etcd_request etcd_messages::page(std::string_view after, std::uint64_t revision) const {
  return {"/v3/kv/range",
          fmt::format(R"({{"key":"{}","range_end":"{}","limit":"{}","revision":"{}"}})",
                      base64(prefix_ + std::string{after} + '\0'), base64(end_of(prefix_)),
                      keys_per_page, revision)};
}

etcd_page etcd_messages::read_page(std::string_view answer) const {
  const json_document document = read_answer(answer);
  const json_value& root = document.root();
  etcd_page found{{}, revision_in(root), flag_in(root, "more")};
  if (const json_value* const pairs = root.find("kvs")) {
    for (const json_value& pair : *pairs)
      found.entries.push_back(read_entry(pair, prefix_));
  }
  return found;
}

etcd_request etcd_messages::watch(std::uint64_t from_revision) const {
  return {
      "/v3/watch",
      fmt::format(R"({{"create_request":{{"key":"{}","range_end":"{}","start_revision":"{}"}}}})",
                  base64(prefix_), base64(end_of(prefix_)), from_revision)};
}

etcd_events etcd_messages::read_events(std::string_view line) const {
  const json_document document = read_answer(line);
  const json_value& result = member_of(document.root(), "result");
  if (number_in(result, "compact_revision") != 0)
    throw error(errors::gone_from_etcd, "the history that the watch needs has been compacted");
  if (flag_in(result, "canceled"))
    throw error(errors::metadata_unavailable, "it ended the watch: {}",
                text_in(result, "cancel_reason"));
  etcd_events found;
  if (const json_value* const events = result.find("events")) {
    for (const json_value& event : *events) {
      store_entry& entry = found.entries.emplace_back(read_entry(member_of(event, "kv"), prefix_));
      found.revision = entry.revision;
      if (entry.value.empty())
        entry.revision = 0;
    }
  }
  return found;
}

etcd_request etcd_messages::transaction(const store_commit& changes, std::int64_t lease) const {
  std::size_t bytes = 0;
  for (const store_commit::condition& condition : changes.conditions)
    bytes += prefix_.size() + condition.key.size() + operation_bytes;
  for (const store_commit::write& write : changes.writes)
    bytes += prefix_.size() + write.key.size() + write.value.size() + operation_bytes;
  if (bytes > max_request_bytes)
    throw error(errors::illegal_argument,
                "the change would write [{}] bytes of metadata at once, and etcd takes [{}]; make "
                "it in smaller steps",
                bytes, max_request_bytes);

  etcd_request request{"/v3/kv/txn", {}};
  json_writer out{request.body};
  out.begin_object().key("compare").begin_array();
  for (const store_commit::condition& condition : changes.conditions) {
    out.begin_object().key("key").string(base64(prefix_ + condition.key));
    out.key("target").string("MOD").key("result").string("EQUAL");
    out.key("mod_revision").string(std::to_string(condition.revision)).end_object();
  }
  out.end_array();
  write_operations(out, changes.writes,
                   changes.writes.size() <= max_operations ? max_operations : 2 * nested_width,
                   prefix_, lease);
  out.end_object();
  return request;
}

std::optional<std::uint64_t> etcd_messages::read_transaction(std::string_view answer) {
  const json_document document = read_answer(answer);
  const std::uint64_t revision = revision_in(document.root());
  return flag_in(document.root(), "succeeded") ? std::optional{revision} : std::nullopt;
}

etcd_request etcd_messages::grant(std::int64_t seconds) {
  return {"/v3/lease/grant", fmt::format(R"({{"TTL":"{}"}})", seconds)};
}

std::int64_t etcd_messages::read_grant(std::string_view answer) {
  const json_document document = read_answer(answer);
  return member_of(document.root(), "ID").as_integer();
}

etcd_request etcd_messages::renew(std::int64_t lease) {
  return {"/v3/lease/keepalive", fmt::format(R"({{"ID":"{}"}})", lease)};
}

etcd_request etcd_messages::revoke(std::int64_t lease) {
  return {"/v3/lease/revoke", fmt::format(R"({{"ID":"{}"}})", lease)};
}

etcd_request etcd_messages::compact(std::uint64_t revision) {
  return {"/v3/kv/compaction", fmt::format(R"({{"revision":"{}"}})", revision)};
}

}  // namespace troupe

#include "actors/jobs/write_parser.hpp"

#include <absl/strings/match.h>

#include <array>
#include <memory>

#include "engine/base/suggestion.hpp"
#include "engine/base/units.hpp"

namespace troupe {
namespace {

using schema::VersionType;
using schema::WriteKind;

constexpr std::size_t max_id_bytes = 512;
/// Elasticsearch's spellings of "no version" and "no sequence number".
constexpr std::int64_t any_version = -3;
constexpr std::int64_t unassigned_seq_no = -2;

constexpr std::string_view no_internal_versions =
    "internal versioning can not be used for optimistic concurrency control. Please use "
    "`if_seq_no` and `if_primary_term` instead";

std::optional<std::int64_t> unless(std::int64_t none, std::int64_t number) {
  return number == none ? std::nullopt : std::optional{number};
}

[[noreturn]] void refuse_type(const json_value& member) {
  throw error{errors::malformed_json, "[UpdateRequest] {} doesn't support values of type: {}",
              member.key(), member.token_name()};
}

bool flag_of(const json_value& member) {
  if (!member.is(json_kind::boolean) && !member.is(json_kind::string))
    refuse_type(member);
  return parse_boolean(member.text(), member.key());
}

constexpr auto update_keys = std::to_array<std::string_view>(
    {"doc", "upsert", "doc_as_upsert", "detect_noop", "_source", "if_seq_no", "if_primary_term"});

void set_update(document_write& write, std::string_view body, const json_value& root) {
  if (!root.is(json_kind::object))
    throw error{errors::malformed_json, "[UpdateRequest] Expected START_OBJECT but was: {}",
                root.token_name()};
  const auto object_in_body = [&](const json_value& member) {
    if (!member.is(json_kind::object))
      refuse_type(member);
    const auto offset = static_cast<std::size_t>(member.raw().data() - root.raw().data());
    return body.substr(body.find('{') + offset, member.raw().size());
  };
  for (const json_value& member : root) {
    const std::string_view key = member.key();
    if (key == "doc")
      write.source = object_in_body(member);
    else if (key == "upsert")
      write.upsert = object_in_body(member);
    else if (key == "doc_as_upsert")
      write.doc_as_upsert = flag_of(member);
    else if (key == "detect_noop")
      write.detect_noop = flag_of(member);
    else if (key == "_source")
      write.returned_source = std::make_shared<source_filter>(source_filter::from_json(member));
    else if (key == "if_seq_no" || key == "if_primary_term")
      set_write_option(write, key, member.as_text());
    else if (key == "script" || (key == "scripted_upsert" && flag_of(member)))
      throw error{errors::illegal_argument,
                  "[{}] is not supported: Troupe runs no scripts, so send the changes as [doc]",
                  key};
    else if (key != "scripted_upsert")
      throw error{errors::malformed_json, "[UpdateRequest] unknown field [{}]{}", key,
                  did_you_mean(key, update_keys)};
  }
}

void validate_versioning(const document_write& write, validation& problems) {
  const bool is_internal = write.version_type == VersionType::INTERNAL;
  if (!is_internal && write.version.value_or(any_version) < 0)
    problems.add(illegal_version(write.version.value_or(any_version), write.version_type));
  if (is_internal && write.version)
    problems.add(no_internal_versions);
  if (write.if_seq_no && (!is_internal || write.version))
    problems.add("compare and write operations can not use versioning");
}

void validate_condition(const document_write& write, validation& problems) {
  if (write.if_seq_no && write.if_primary_term == 0)
    problems.add("ifSeqNo is set, but primary term is [0]");
  if (!write.if_seq_no && write.if_primary_term != 0)
    problems.add(
        fmt::format("ifSeqNo is unassigned, but primary term is [{}]", write.if_primary_term));
}

void validate_create(const document_write& write, validation& problems) {
  if (write.version_type != VersionType::INTERNAL)
    problems.add("create operations only support internal versioning. use index instead");
  else if (write.version)
    problems.add("create operations do not support explicit versions. use index instead");
  else if (write.if_seq_no || write.if_primary_term != 0)
    problems.add("create operations do not support compare and set. use index instead");
}

void validate_update(const document_write& write, validation& problems) {
  if (write.version || write.version_type != VersionType::INTERNAL)
    problems.add(no_internal_versions);
  if (write.if_seq_no && !write.upsert.empty())
    problems.add("upsert requests don't support `if_seq_no` and `if_primary_term`");
  validate_condition(write, problems);
  if (write.if_seq_no && write.retry_on_conflict > 0)
    problems.add("compare and write operations can not be retried");
  if (write.if_seq_no && write.doc_as_upsert)
    problems.add("compare and write operations can not be used with upsert");
  if (write.source.empty())
    problems.add("script or doc is missing");
  if (write.source.empty() && write.doc_as_upsert)
    problems.add("doc must be specified if doc_as_upsert is enabled");
}

}  // namespace

void validation::add(std::string_view problem) {
  constexpr std::size_t max_reported = 100;
  if (count_ < max_reported)
    problems_ += fmt::format("{}: {};", ++count_, problem);
}

void validation::check() const {
  if (count_ > 0)
    throw error{errors::validation, "Validation Failed: {}", problems_};
}

VersionType parse_version_type(std::string_view text) {
  if (text == "internal")
    return VersionType::INTERNAL;
  if (text == "external" || text == "external_gt")
    return VersionType::EXTERNAL;
  if (text == "external_gte")
    return VersionType::EXTERNAL_GTE;
  throw error{errors::illegal_argument, "No version type match [{}]", text};
}

std::string illegal_version(std::int64_t version, VersionType type) {
  constexpr std::array names{"INTERNAL", "EXTERNAL", "EXTERNAL_GTE"};
  return fmt::format("illegal version value [{}] for version type [{}]", version,
                     names.at(static_cast<std::size_t>(type)));
}

WriteKind parse_op_type(std::string_view text) {
  if (absl::EqualsIgnoreCase({text.data(), text.size()}, "create"))
    return WriteKind::CREATE;
  if (absl::EqualsIgnoreCase({text.data(), text.size()}, "index"))
    return WriteKind::INDEX;
  throw error{errors::illegal_argument, "opType must be 'create' or 'index', found: [{}]", text};
}

bool set_write_option(document_write& write, std::string_view name, std::string_view value) {
  if (name == "routing") {
    write.routing = value;
  } else if (name == "version") {
    write.version = unless(any_version, parse_integer(value, name));
  } else if (name == "version_type") {
    write.version_type = parse_version_type(value);
  } else if (name == "if_seq_no") {
    write.if_seq_no = unless(unassigned_seq_no, parse_integer(value, name));
    if (write.if_seq_no.value_or(0) < 0)
      throw error{errors::illegal_argument, "sequence numbers must be non negative. got [{}].",
                  value};
  } else if (name == "if_primary_term") {
    write.if_primary_term = parse_integer(value, name);
    if (write.if_primary_term < 0)
      throw error{errors::illegal_argument, "primary term must be non negative. got [{}]", value};
  } else if (name == "retry_on_conflict") {
    write.retry_on_conflict = parse_integer(value, name);
  } else if (name == "require_alias") {
    write.require_alias = value.empty() || parse_boolean(value, name);
  } else {
    return false;
  }
  return true;
}

void check_pipeline(std::string_view name) {
  if (!name.empty() && name != "_none")
    throw error{errors::illegal_argument, "pipeline with id [{}] does not exist", name};
}

void set_write_body(document_write& write, std::string_view body, json_document& scratch) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (body.starts_with(byte_order_mark))  // Sources are copied into answers as they are.
    body.remove_prefix(byte_order_mark.size());
  if (write.kind == WriteKind::UPDATE)
    set_update(write, body, scratch.parse(body));
  else
    write.source = body;
}

void validate_write(const document_write& write, validation& problems) {
  if (!write.name)
    problems.add("index is missing");
  const bool needs_id = write.kind == WriteKind::UPDATE || write.kind == WriteKind::DELETE;
  if (needs_id && (!write.id || write.id->empty()))
    problems.add("id is missing");
  if (write.kind == WriteKind::CREATE)
    return validate_create(write, problems);
  if (write.kind == WriteKind::UPDATE)
    return validate_update(write, problems);
  if (!needs_id && !write.id && (write.version || write.version_type != VersionType::INTERNAL))
    problems.add("an id must be provided if version type or value are set");
  validate_versioning(write, problems);
  validate_condition(write, problems);
}

void validate_id(const document_write& write, validation& problems) {
  if (write.id && write.id->size() > max_id_bytes)
    problems.add(fmt::format("id [{}] is too long, must be no longer than {} bytes but was: {}",
                             *write.id, max_id_bytes, write.id->size()));
}

}  // namespace troupe

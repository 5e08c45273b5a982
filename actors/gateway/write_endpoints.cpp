#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <tuple>
#include <utility>

#include "actors/gateway/document_support.hpp"
#include "actors/gateway/endpoints.hpp"
#include "actors/gateway/url.hpp"
#include "actors/jobs/bulk_routing.hpp"
#include "actors/jobs/write_parser.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using schema::RefreshPolicy;
using schema::WriteKind;
using schema::WriteOutcome;

RefreshPolicy refresh_policy(const request& in) {
  const std::string_view value = in.text("refresh", "false");
  if (value == "false")
    return RefreshPolicy::NONE;
  if (value == "wait_for")
    return RefreshPolicy::WAIT_FOR;
  if (!value.empty() && value != "true")
    throw error{errors::illegal_argument, "Unknown value for refresh: [{}].", value};
  return RefreshPolicy::IMMEDIATE;
}

std::shared_ptr<bulk> begin_bulk(const request& in, const responder& out) {
  auto work = std::make_shared<bulk>();
  work->body = out.share_request();
  work->body_bytes = in.body().size();
  if (in.has("index"))
    work->names.emplace_back(in.text("index"));
  work->refresh = refresh_policy(in);
  work->wait_for_active_shards = in.text("wait_for_active_shards");
  if (!work->wait_for_active_shards.empty())
    std::ignore = copies_required(work->wait_for_active_shards, 0);
  work->timeout = in.duration("timeout", 1min);
  if (in.boolean("require_data_stream", false))
    throw error{errors::illegal_argument, "[require_data_stream] is not supported"};
  return work;
}

/// The router has already refused the options that the endpoint does not take.
document_write write_from_url(const request& in, WriteKind kind) {
  document_write write{kind};
  if (in.has("index"))
    write.name = 0;
  if (const auto id = in.find("id"))
    write.id = *id;
  for (const std::string_view name : {"routing", "version", "version_type", "if_seq_no",
                                      "if_primary_term", "retry_on_conflict", "require_alias"})
    if (const auto value = in.find(name))
      set_write_option(write, name, *value);
  if (auto filter = source_parameters(in))
    write.returned_source = std::make_shared<source_filter>(std::move(*filter));
  return write;
}

std::uint16_t status_of(WriteOutcome outcome) {
  if (outcome == WriteOutcome::CREATED)
    return 201;
  return outcome == WriteOutcome::NOT_FOUND ? 404 : 200;
}

/// Writes the members of a write's answer. Keep one for a bulk: it spells once what they repeat.
class result_writer {
public:
  explicit result_writer(std::string& json) : json_(json) {}

  /// Leaves the object open, after a member.
  void write(const document_write& write, bool touched_shards) {
    constexpr std::array outcomes{"failed", "created", "updated", "deleted", "not_found", "noop"};
    if (index_ != write.index || copies_ != write.copies) {
      index_ = write.index;
      copies_ = write.copies;
      spell_index();
    }
    const schema::WriteResult::Reader& result = write.result;
    json_ += opening_;
    json_writer{json_}.string(write.id ? std::string_view{*write.id} : "");
    number(R"(,"_version":)", result.getVersion());
    json_ += R"(,"result":")";
    json_ += outcomes.at(static_cast<std::size_t>(result.getOutcome()));
    json_ += write.forced_refresh && result.getOutcome() != WriteOutcome::NOOP
                 ? std::string_view{R"(","forced_refresh":true)"}
                 : "\"";
    json_ += touched_shards ? std::string_view{shards_}
                            : R"(,"_shards":{"total":0,"successful":0,"failed":0})";
    number(R"(,"_seq_no":)", result.getSeqNo());
    number(R"(,"_primary_term":)", result.getPrimaryTerm());
    if (result.hasSource())
      write_document(write);
  }

  void number(std::string_view key, std::int64_t value) {
    json_ += key;
    json_writer{json_}.integer(value);
  }

private:
  void spell_index() {
    opening_.clear();
    json_writer{opening_}.begin_object().key("_index").string(index_->name).key("_id");
    shards_ = fmt::format(R"(,"_shards":{{"total":{},"successful":{},"failed":0}})",
                          std::max(index_->replicas + 1, copies_), copies_);
  }

  void write_document(const document_write& write) {
    json_ += ',';
    json_writer out{json_};
    out.key("get").begin_object();
    out.key("_seq_no").integer(write.result.getSeqNo());
    out.key("_primary_term").integer(write.result.getPrimaryTerm());
    out.key("found").boolean(true);
    write_filtered_source(out, *write.returned_source, as_view(write.result.getSource()));
    out.end_object();
  }

  std::string& json_;
  const index_state* index_ = nullptr;
  std::uint32_t copies_ = 0;
  std::string opening_;
  std::string shards_;
};

void answer_one(const document_write& write, const responder& out) {
  if (write.failure)
    return out.fail(*write.failure);
  const WriteOutcome outcome = write.result.getOutcome();
  if (outcome == WriteOutcome::CREATED)
    out.add_header("Location", fmt::format("/{}/_doc/{}{}{}", percent_encode(write.index->name),
                                           percent_encode(write.id.value_or("")),
                                           write.routing.empty() ? "" : "?routing=",
                                           percent_encode(write.routing)));
  std::string json;
  result_writer{json}.write(write, outcome != WriteOutcome::NOOP);
  json += '}';
  out.send(status_of(outcome), std::move(json));
}

void write_one(const services& node, const request& in, const responder& out, WriteKind kind) {
  std::shared_ptr<bulk> work = begin_bulk(in, out);
  work->writes.push_back(write_from_url(in, kind));
  check_pipeline(in.text("pipeline"));
  const bool is_quick = work->body_bytes <= bulk::max_inline_bytes || kind != WriteKind::UPDATE;
  run_for(out, node.context.jobs, job_kind::write, is_quick, [&node, &in, out, work] {
    document_write& write = work->writes.front();
    json_document scratch;
    if (write.kind == WriteKind::INDEX || write.kind == WriteKind::CREATE)
      set_write_body(write, in.required_body(), scratch);
    else if (write.kind == WriteKind::UPDATE && !in.body().empty())
      set_write_body(write, in.body(), scratch);
    validation problems;
    validate_write(write, problems);
    validate_id(write, problems);
    problems.check();
    run_bulk(node.context, node.cluster, node.peers, work,
             or_fail(out, [out, work](done) { answer_one(work->writes.front(), out); }));
  });
}

void index_document(const services& node, const request& in, const responder& out) {
  write_one(node, in, out, parse_op_type(in.text("op_type", in.has("id") ? "index" : "create")));
}

void create_document(const services& node, const request& in, const responder& out) {
  const std::string op_type{in.text("op_type", "create")};
  if (absl::AsciiStrToLower(op_type) != "create")
    throw error{errors::illegal_argument, "opType must be 'create', found: [{}]", op_type};
  write_one(node, in, out, WriteKind::CREATE);
}

void update_document(const services& node, const request& in, const responder& out) {
  write_one(node, in, out, WriteKind::UPDATE);
}

void delete_document(const services& node, const request& in, const responder& out) {
  write_one(node, in, out, WriteKind::DELETE);
}

void write_failed_item(json_writer out, const bulk& work, const document_write& write) {
  out.begin_object().key("_index");
  if (write.index != nullptr)
    out.string(write.index->name);
  else
    write.name ? out.string(work.names[*write.name]) : out.null();
  write.id ? out.key("_id").string(*write.id) : out.key("_id").null();
  out.key("status").integer(write.failure->status());
  write_error_members(out.key("error").begin_object(), *write.failure);
  out.end_object();
}

std::string bulk_answer(const bulk& work, std::chrono::nanoseconds took) {
  constexpr std::array<std::string_view, 4> openings{R"({"index":)", R"({"create":)",
                                                     R"({"update":)", R"({"delete":)"};
  constexpr std::size_t usual_item_bytes = 200;
  const bool has_errors =
      std::any_of(work.writes.begin(), work.writes.end(),
                  [](const document_write& write) { return write.failure != nullptr; });
  std::string json = fmt::format(R"({{"errors":{},"took":{},"items":[)", has_errors, took / 1ms);
  json.reserve((work.writes.size() + 1) * usual_item_bytes);
  result_writer results{json};
  for (const document_write& write : work.writes) {
    json += openings.at(static_cast<std::size_t>(write.kind));
    if (write.failure) {
      write_failed_item(json_writer{json}, work, write);
    } else {
      results.write(write, true);
      results.number(R"(,"status":)", status_of(write.result.getOutcome()));
    }
    json += "}},";
  }
  json.back() = ']';
  json += '}';
  return json;
}

void write_bulk(const services& node, const request& in, const responder& out) {
  const auto start = node.context.now();
  const std::shared_ptr<bulk> work = begin_bulk(in, out);
  const auto step = [&node, out, work](auto next) {
    run_for(out, node.context.jobs, job_kind::write, work->body_bytes <= bulk::max_inline_bytes,
            std::move(next));
  };
  const auto answer = [&node, out, work, start] {
    out.send(200, bulk_answer(*work, node.context.now() - start));
  };
  step([&node, &in, out, work, step, answer] {
    parse_bulk(in.required_body(), write_from_url(in, WriteKind::INDEX), in.text("pipeline"),
               *work);
    run_bulk(node.context, node.cluster, node.peers, work,
             or_fail(out, [step, answer](done) { step(answer); }));
  });
}

}  // namespace

void add_write_routes(router& routes) {
  constexpr std::string_view common = "refresh routing timeout wait_for_active_shards";
  constexpr std::string_view conditions = "version version_type if_seq_no if_primary_term";
  constexpr std::string_view indexing =
      "pipeline require_alias require_data_stream include_source_on_error";
  routes.add("PUT POST", "/{index}/_doc/{id}", index_document,
             {common, conditions, indexing, "op_type"});
  routes.add("POST", "/{index}/_doc", index_document, {common, conditions, indexing, "op_type"});
  routes.add("PUT POST", "/{index}/_create/{id}", create_document,
             {common, conditions, indexing, "op_type"});
  routes.add("POST", "/{index}/_update/{id}", update_document,
             {common, conditions, source_parameter_names,
              "lang require_alias retry_on_conflict include_source_on_error"});
  routes.add("DELETE", "/{index}/_doc/{id}", delete_document, {common, conditions});
  routes.add("PUT POST", "/_bulk /{index}/_bulk", write_bulk,
             {common, indexing, source_parameter_names});
}

}  // namespace troupe

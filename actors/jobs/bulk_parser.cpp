#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "actors/jobs/write_parser.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

using schema::WriteKind;

class bulk_parser {
public:
  bulk_parser(std::string_view body, const document_write& defaults,
              std::string_view default_pipeline, bulk& work)
      : rest_(body), defaults_(defaults), default_pipeline_(default_pipeline), work_(work) {
    for (std::uint32_t i = 0; i < work.names.size(); ++i)
      places_.emplace(work.names[i], i);
  }

  void parse() {
    while (!rest_.empty()) {
      const std::string_view line = next_line();
      if (line.find_first_not_of(" \t\r") != std::string_view::npos)
        read_write(line);
    }
    if (work_.writes.empty())
      problems_.add("no requests added");
    problems_.check();
  }

private:
  std::string_view next_line() {
    std::string_view line = take_until('\n', rest_);
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    ++line_number_;
    return line;
  }

  [[noreturn]] void malformed(std::string_view expected, std::string_view found) const {
    throw error{errors::illegal_argument,
                "Malformed action/metadata line [{}], expected {} but found [{}]", line_number_,
                expected, found};
  }

  void read_write(std::string_view action_line) {
    document_write& write = work_.writes.emplace_back(defaults_);
    pipeline_ = default_pipeline_;
    read_action(action_line, write);
    const bool has_body = write.kind != WriteKind::DELETE;
    if (has_body && rest_.empty())
      throw error{errors::validation,
                  "Validation Failed: 1: the action on line [{}] is not followed by its document;",
                  line_number_};
    try {
      if (has_body) {
        set_write_body(write, next_line(), json_);
        check_pipeline(pipeline_);
      }
      validate_write(write, problems_);
      check_id(write);
    } catch (const error& failure) {
      write.failure = std::make_shared<error>(failure);
    }
  }

  static void check_id(const document_write& write) {
    if (write.id && write.id->empty())
      throw error{errors::illegal_argument, "if _id is specified it must not be empty"};
    validation problems;
    validate_id(write, problems);
    problems.check();
  }

  const json_value& parse_action(std::string_view line) {
    try {
      return json_.parse(line);
    } catch (const error& cause) {
      throw error{errors::malformed_json, "Malformed action/metadata line [{}]: {}", line_number_,
                  cause.reason()};
    }
  }

  void read_action(std::string_view line, document_write& write) {
    const json_value& root = parse_action(line);
    if (!root.is(json_kind::object))
      malformed("START_OBJECT", root.token_name());
    if (root.empty())
      malformed("FIELD_NAME", "END_OBJECT");
    const json_value& action = *root.begin();
    write.kind = kind_named(action.key());
    if (!action.is(json_kind::object))
      malformed("START_OBJECT or END_OBJECT", action.token_name());
    if (root.size() > 1)
      malformed("END_OBJECT", "FIELD_NAME");
    for (const json_value& member : action)
      if (!member.is(json_kind::null))
        read_parameter(member, write);
  }

  [[nodiscard]] WriteKind kind_named(std::string_view name) const {
    if (name == "index")
      return WriteKind::INDEX;
    if (name == "create")
      return WriteKind::CREATE;
    if (name == "update")
      return WriteKind::UPDATE;
    if (name != "delete")
      malformed("one of [create, delete, index, update]", name);
    return WriteKind::DELETE;
  }

  void read_parameter(const json_value& member, document_write& write) {
    const std::string_view key = member.key();
    if (key == "_source") {
      write.returned_source = std::make_shared<source_filter>(source_filter::from_json(member));
    } else if (key == "dynamic_templates" || key == "require_data_stream") {
      if (!member.empty() || member.text() == "true")
        throw error{errors::illegal_argument,
                    "Action/metadata line [{}] has the parameter [{}], which is not supported",
                    line_number_, key};
    } else if (!member.is_scalar()) {
      malformed(fmt::format("a simple value for field [{}]", key), member.token_name());
    } else if (key == "_id") {
      write.id = member.text();
    } else if (key == "_index") {
      write.name = place_of(member.text());
    } else if (key == "op_type" || key == "opType") {
      if (write.kind == WriteKind::INDEX)
        write.kind = parse_op_type(member.text());
    } else if (key == "pipeline") {
      pipeline_ = member.text();
    } else if (key != "_type" && !set_write_option(write, key, member.text())) {
      throw error{errors::illegal_argument,
                  "Action/metadata line [{}] contains an unknown parameter [{}]", line_number_,
                  key};
    }
  }

  std::uint32_t place_of(std::string_view name) {
    const auto [found, is_new] = places_.try_emplace(absl::string_view{name.data(), name.size()},
                                                     static_cast<std::uint32_t>(places_.size()));
    if (is_new)
      work_.names.emplace_back(name);
    return found->second;
  }

  std::string_view rest_;
  const document_write& defaults_;
  std::string_view default_pipeline_;
  bulk& work_;
  std::size_t line_number_ = 0;
  json_document json_;
  std::string pipeline_;
  absl::flat_hash_map<std::string, std::uint32_t> places_;
  validation problems_;
};

}  // namespace

void parse_bulk(std::string_view body, const document_write& defaults,
                std::string_view default_pipeline, bulk& work) {
  bulk_parser{body, defaults, default_pipeline, work}.parse();
}

}  // namespace troupe

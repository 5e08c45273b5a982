#include "engine/phases/hits_request.hpp"

#include <limits>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/fetch/highlight/request.hpp"
#include "engine/fetch/wanted_fields.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

std::string_view read_inner_collapse(const json_value& collapse) {
  if (collapse.as_object().size() > 1)
    throw error{errors::malformed_json, "[inner_hits] failed to parse field [collapse]"}.caused_by(
        {errors::parsing, "Invalid token in the inner collapse"});
  const json_value* field = collapse.find("field");
  if (field == nullptr || field->as_text().empty())
    throw error{errors::illegal_argument, "[collapse] needs a [field]"};
  return field->text();
}

}  // namespace

bool hits_parser::read(const json_value& member) {
  const std::string_view key = member.key();
  if (key == "from")
    hits_.from = read_count(member);
  else if (key == "size")
    hits_.size = read_count(member);
  else if (key == "sort")
    parse_sort(member, hits_.sort);
  else if (key == "track_scores")
    hits_.track_scores = expect_scalar(member).as_bool();
  else if (key == "version")
    hits_.fetch.version = expect_scalar(member).as_bool();
  else if (key == "seq_no_primary_term")
    hits_.fetch.seq_no_primary_term = expect_scalar(member).as_bool();
  else if (key == "explain")
    hits_.fetch.explain = expect_scalar(member).as_bool();
  else if (key == "include_named_queries_score")
    hits_.fetch.named_scores = expect_scalar(member).as_bool();
  else if (key == "_source")
    source_ = source_filter::from_json(member);
  else if (key == "stored_fields")
    stored_fields_ = (member.is(json_kind::array) ? member : expect_scalar(member)).as_texts();
  else if (key == "fields" || key == "docvalue_fields")
    read_fields(member);
  else if (key == "highlight")
    read_highlight(member);
  else if (key != "script_fields")
    return false;
  else if (!expect(json_kind::object, member).empty())
    throw error{errors::illegal_argument,
                "[script_fields] is not supported: Troupe runs no scripts"};
  return true;
}

void hits_parser::read_fields(const json_value& member) {
  if (!fields_)
    fields_ = std::make_shared<wanted_fields>();
  parse_field_requests(expect(json_kind::array, member),
                       member.key() == "fields" ? fields_->from_source : fields_->from_columns);
}

void hits_parser::read_highlight(const json_value& member) {
  auto request =
      std::make_shared<const highlight_request>(parse_highlight(expect(json_kind::object, member)));
  for (const json_value* clause : request->queries)
    check(*clause);
  hits_.fetch.highlight = request->fields.empty() ? nullptr : std::move(request);
}

void hits_parser::check(const json_value& clause) {
  for (document_reference& reference : check_query(clause))
    if (references_ != nullptr)
      references_->push_back(std::move(reference));
}

void hits_parser::finish() {
  if (hits_.sort.size() == 1 && hits_.sort[0].by == sort_key::source::score &&
      hits_.sort[0].descending)
    hits_.sort.clear();
  for (const sort_request& key : hits_.sort)
    for (const nested_sort_request& level : key.nested)
      if (level.filter != nullptr)
        check(*level.filter);
  if (stored_fields_)
    choose_stored_fields(std::move(*stored_fields_));
  if (source_)
    hits_.fetch.source = std::move(*source_);
  if (fields_ && !(fields_->from_source.empty() && fields_->from_columns.empty()))
    hits_.fetch.fields = std::move(fields_);
}

void hits_parser::choose_stored_fields(std::vector<std::string> names) {
  hits_.fetch.source.enabled = std::erase(names, "_source") > 0;
  if (std::erase(names, "_none_") > 0) {
    if (!names.empty() || hits_.fetch.source.enabled)
      throw error{errors::illegal_argument, "cannot combine _none_ with other fields"};
    if (source_ && source_->enabled)
      throw validation_failure("[stored_fields] cannot be disabled if [_source] is requested");
    if (fields_ && !fields_->from_source.empty())
      throw validation_failure("[stored_fields] cannot be disabled when using the [fields] option");
    hits_.fetch.identity = false;
  }
  hits_.fetch.stored_fields = std::move(names);
}

inner_hits_request parse_inner_hits(const json_value& definition,
                                    std::vector<document_reference>* references) {
  inner_hits_request inner{.name = {}, .hits = {.size = 3}};
  hits_parser common{inner.hits, references};
  for (const json_value& member : definition.as_object()) {
    if (member.key() == "name")
      inner.name = member.as_text();
    else if (member.key() == "collapse")
      inner.hits.collapse_field = read_inner_collapse(member);
    else if (member.key() != "ignore_unmapped" && !common.read(member))
      throw error{errors::malformed_json, "[inner_hits] unknown field [{}]", member.key()};
  }
  common.finish();
  return inner;
}

void refuse_key(const json_value& member) {
  throw error{errors::parsing, "Unknown key for a {} in [{}].", member.token_name(), member.key()};
}

const json_value& expect(json_kind kind, const json_value& member) {
  if (!member.is(kind))
    refuse_key(member);
  return member;
}

const json_value& expect_scalar(const json_value& member) {
  if (!member.is_scalar() || member.is(json_kind::null))
    refuse_key(member);
  return member;
}

std::uint32_t read_count(const json_value& member) {
  const std::int64_t count = expect_scalar(member).as_integer();
  if (count < 0)
    throw error{errors::illegal_argument, "[{}] parameter cannot be negative, found [{}]",
                member.key(), count};
  if (count > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument, "[{}] is out of range for an integer, found [{}]",
                member.key(), count};
  return static_cast<std::uint32_t>(count);
}

}  // namespace troupe

#include "actors/gateway/document_get.hpp"

#include <algorithm>
#include <utility>

#include "actors/cluster/blocks.hpp"
#include "actors/cluster/dated_names.hpp"
#include "actors/gateway/document_support.hpp"
#include "actors/jobs/bulk_routing.hpp"
#include "actors/jobs/write_parser.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

constexpr error_kind resource_not_found{"resource_not_found_exception", 404};
constexpr std::size_t max_multi_gets = 100'000;

void read_member(const json_value& member, document_get& get) {
  const std::string_view key = member.key();
  if (member.is(json_kind::null))
    return;
  if (key == "_index")
    get.index = member.as_text();
  else if (key == "_id")
    get.id = member.as_text();
  else if (key == "routing")
    get.routing = member.as_text();
  else if (key == "version")
    get.version = member.as_integer();
  else if (key == "version_type")
    get.version_type = parse_version_type(member.as_text());
  else if (key == "stored_fields")
    get.stored_fields = member.as_texts();
  else if (key == "_source")
    get.source = source_filter::from_json(member);
  else if (key == "fields")
    throw error{errors::parsing,
                "Unsupported field [fields] used, expected [stored_fields] instead"};
  else
    throw error{errors::parse, "failed to parse multi get request. unknown field [{}]", key};
}

void read_element(const json_value& element, document_get& get) {
  if (element.key() == "ids") {
    if (!element.is_scalar() || element.is(json_kind::null))
      throw error{errors::illegal_argument, "ids array element should only contain ids"};
    get.id = element.text();
    return;
  }
  if (!element.is(json_kind::object))
    throw error{errors::illegal_argument, "docs array element should include an object"};
  for (const json_value& member : element)
    read_member(member, get);
}

}  // namespace

document_get document_get::from_url(const request& in) {
  document_get get;
  get.index = in.find("index");
  get.id = in.find("id");
  get.routing = in.text("routing");
  if (in.has("version"))
    get.version = in.integer("version", 0);
  get.version_type = parse_version_type(in.text("version_type", "internal"));
  if (in.has("stored_fields"))
    get.stored_fields = in.list("stored_fields");
  get.source = source_parameters(in);
  get.allowed_shards = preferred_shards(in.text("preference"));
  get.realtime = in.boolean("realtime", true);
  return get;
}

void document_get::validate(validation& problems) const {
  if (!index)
    problems.add("index is missing");
  if (!id)
    problems.add("id is missing");
  if (version && *version < (version_type == schema::VersionType::INTERNAL ? 1 : 0))
    problems.add(illegal_version(*version, version_type));
}

std::vector<document_get> parse_multi_get(const json_value& body, const document_get& defaults) {
  std::vector<document_get> gets;
  validation problems;
  for (const json_value& list : body) {
    if (!list.is(json_kind::array))
      throw error{errors::parsing, "unexpected token [{}], expected [FIELD_NAME] or [START_ARRAY]",
                  list.token_name()};
    if (list.key() != "docs" && list.key() != "ids")
      throw error{errors::parsing, "unknown key [{}] for a START_ARRAY, expected [docs] or [ids]",
                  list.key()};
    if (gets.size() + list.size() > max_multi_gets)
      throw error{errors::illegal_argument, "an mget takes at most [{}] documents", max_multi_gets};
    for (const json_value& element : list) {
      read_element(element, gets.emplace_back(defaults));
      gets.back().validate(problems);
    }
  }
  if (gets.empty())
    problems.add("no documents to get");
  problems.check();
  return gets;
}

routed_get::routed_get(const services& node, const cluster_state& state, document_get asked)
    : asked_(std::move(asked)), id_(std::move(asked_.id).value_or("")) {
  std::string name = std::move(asked_.index).value_or("");
  resolve_dated_names(name, node.context);
  const document_target target = resolve_for_read(state, name);
  index_ = target.index;
  check_blocks(state, *index_, index_access::read);
  const std::string_view routing = target.routing(asked_.routing);
  check_routing(*index_, id_, routing);
  number_ = index_->routing.shard_of(id_, routing);
  if (asked_.allowed_shards && std::ranges::count(*asked_.allowed_shards, number_) == 0)
    throw error{errors::illegal_argument, "[preference] leaves out shard [{}], which holds [{}]",
                number_, id_};
  shard_ = node.shards.at(index_->uuid, number_);
  if (!asked_.stored_fields)
    return;
  for (const std::string& name : *asked_.stored_fields)
    if (name.find('*') == std::string::npos && index_->mapping->find(name) == nullptr &&
        !index_->mapping->matching(name + ".*").empty())
      throw error{errors::illegal_argument, "field [{}] isn't a leaf field", name};
}

bool routed_get::needs_refresh(bool refresh_asked) const {
  return refresh_asked || (!asked_.realtime && shard_->begin_search());
}

bool routed_get::write(std::string& json) const {
  json_writer out{json};
  out.begin_object().key("_index").string(index_->name).key("_id").string(id_);
  const bool found = read([&](const stored_document& document, const write_stamp& stamp) {
    constexpr std::size_t usual_other_bytes = 128;
    json.reserve(json.size() + document.source.size() + usual_other_bytes);
    write_found(out, document, stamp);
  });
  if (!found)
    out.key("found").boolean(false);
  out.end_object();
  return found;
}

std::string routed_get::source() const {
  std::string source;
  const bool found = read([&](const stored_document& document, const write_stamp& /*stamp*/) {
    const bool is_filtered =
        !document.source.empty() && asked_.source && !asked_.source->keeps_all();
    source = is_filtered ? asked_.source->apply(document.source) : std::string{document.source};
  });
  if (source.empty())
    throw error{resource_not_found, "{} not found [{}]/[{}]", found ? "Source" : "Document",
                index_->name, id_};
  return source;
}

bool routed_get::read(shard_store::document_reader reader) const {
  return shard_->store().get(
      id_, asked_.realtime, [&](const stored_document& document, const write_stamp& stamp) {
        if (asked_.version && *asked_.version != stamp.version)
          throw in_shard({errors::version_conflict,
                          "[{}]: version conflict, current version [{}] is different than the one "
                          "provided [{}]",
                          id_, stamp.version, *asked_.version},
                         *index_, number_);
        reader(document, stamp);
      });
}

void routed_get::write_found(json_writer& out, const stored_document& document,
                             const write_stamp& stamp) const {
  out.key("_version").integer(stamp.version);
  out.key("_seq_no").integer(stamp.seq_no).key("_primary_term").integer(stamp.primary_term);
  if (!document.routing.empty())
    out.key("_routing").string(document.routing);
  write_ignored(out, document.stored_fields);
  out.key("found").boolean(true);
  if (asked_.source)
    write_filtered_source(out, *asked_.source, document.source);
  else if (!asked_.stored_fields || lists("_source"))
    write_filtered_source(out, {}, document.source);
  if (asked_.stored_fields && !document.stored_fields.empty())
    write_stored_fields(out, document.stored_fields);
}

void routed_get::write_stored_fields(json_writer& out, std::string_view stored) const {
  const json_document fields{stored};
  bool is_open = false;
  for (const json_value& field : fields.root()) {
    if (!lists(field.key()))
      continue;
    if (!std::exchange(is_open, true))
      out.key("fields").begin_object();
    out.key(field.key()).raw(field.raw());
  }
  if (is_open)
    out.end_object();
}

bool routed_get::lists(std::string_view stored_field) const {
  return asked_.stored_fields &&
         std::ranges::find(*asked_.stored_fields, stored_field) != asked_.stored_fields->end();
}

}  // namespace troupe

#include "actors/search/get/document_read.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/fetch/hit_writer.hpp"
#include "engine/fetch/term_vectors.hpp"
#include "engine/index/store/shard_store.hpp"
#include "engine/mapping/document_parser.hpp"

namespace troupe {
namespace {

using data_list = capnp::List<capnp::Data>;

unsigned size_of(const std::vector<std::string>& texts) {
  return static_cast<unsigned>(texts.size());
}

void write_texts(data_list::Builder out, const std::vector<std::string>& texts) {
  for (unsigned i = 0; i < out.size(); ++i)
    out.set(i, as_data(texts[i]));
}

std::vector<std::string> read_texts(data_list::Reader in) {
  std::vector<std::string> texts;
  for (const capnp::Data::Reader text : in)
    texts.emplace_back(as_view(text));
  return texts;
}

bool lists(const document_read& wanted, std::string_view stored_field) {
  return wanted.stored_fields &&
         std::ranges::find(*wanted.stored_fields, stored_field) != wanted.stored_fields->end();
}

void write_stored_fields(json_writer& out, const document_read& wanted, std::string_view stored) {
  const json_document fields{stored};
  bool is_open = false;
  for (const json_value& field : fields.root()) {
    if (!lists(wanted, field.key()))
      continue;
    if (!std::exchange(is_open, true))
      out.key("fields").begin_object();
    out.key(field.key()).raw(field.raw());
  }
  if (is_open)
    out.end_object();
}

void write_found(json_writer& out, const document_read& wanted, const stored_document& document,
                 const write_stamp& stamp) {
  out.key("_version").integer(stamp.version);
  out.key("_seq_no").integer(stamp.seq_no).key("_primary_term").integer(stamp.primary_term);
  if (!document.routing.empty())
    out.key("_routing").string(document.routing);
  write_ignored(out, document.stored_fields);
  out.key("found").boolean(true);
  if (wanted.source)
    write_filtered_source(out, *wanted.source, document.source);
  else if (!wanted.stored_fields || lists(wanted, "_source"))
    write_filtered_source(out, {}, document.source);
  if (wanted.stored_fields && !document.stored_fields.empty())
    write_stored_fields(out, wanted, document.stored_fields);
}

bool find(const shard_store& store, const document_read& wanted, bool realtime,
          shard_store::document_reader reader) {
  return store.get(
      wanted.id, realtime, [&](const stored_document& document, const write_stamp& stamp) {
        if (wanted.version && *wanted.version != stamp.version)
          throw error{errors::version_conflict,
                      "[{}]: version conflict, current version [{}] is different than the one "
                      "provided [{}]",
                      wanted.id, stamp.version, *wanted.version};
        reader(document, stamp);
      });
}

document_answer read_source(const shard_store& store, const document_read& wanted, bool realtime) {
  document_answer answer;
  answer.found = find(
      store, wanted, realtime, [&](const stored_document& document, const write_stamp& /*stamp*/) {
        if (!document.source.empty() && wanted.source && !wanted.source->keeps_all())
          answer.json = wanted.source->apply(document.source);
        else
          answer.json = document.source;
      });
  return answer;
}

document_answer read_term_vectors(const shard_store& store, std::string_view index_name,
                                  const document_read& wanted, bool realtime) {
  const json_document options{wanted.term_vectors};
  const term_vector_request request{options.root()};
  std::string source;
  std::string routing = "unused";  // Where the mapping requires one.
  std::int64_t version = 0;
  document_answer answer{.found = request.document != nullptr};
  if (answer.found)
    source = request.document->raw();
  else
    answer.found = find(store, wanted, realtime,
                        [&](const stored_document& document, const write_stamp& stamp) {
                          source = document.source.empty() ? "{}" : document.source;
                          routing = document.routing;
                          version = stamp.version;
                        });

  json_writer out{answer.json};
  out.begin_object().key("_index").string(index_name);
  if (request.document == nullptr)
    out.key("_id").string(wanted.id);
  out.key("_version").integer(version).key("found").boolean(answer.found);
  if (answer.found) {
    const shard_snapshot shard = store.snapshot();
    write_term_vectors(out.key("term_vectors"), request, {wanted.id, routing, source},
                       store.config()->fields, *shard.documents);
  }
  out.end_object();
  return answer;
}

}  // namespace

document_read document_read::from(schema::GetRequest::Document::Reader in) {
  document_read wanted{.id = std::string{as_view(in.getId())}, .only_source = in.getOnlySource()};
  wanted.term_vectors = as_view(in.getTermVectors());
  if (in.getVersion() >= 0)
    wanted.version = in.getVersion();
  if (in.hasStoredFields())
    wanted.stored_fields = read_texts(in.getStoredFields());
  if (const auto filter = in.getSource(); in.hasSource())
    wanted.source = source_filter{filter.getEnabled(), read_texts(filter.getIncludes()),
                                  read_texts(filter.getExcludes())};
  return wanted;
}

void document_read::write(schema::GetRequest::Document::Builder out) const {
  out.setId(as_data(id));
  out.setVersion(version.value_or(-1));
  out.setOnlySource(only_source);
  if (!term_vectors.empty())
    out.setTermVectors(as_data(term_vectors));
  if (stored_fields)
    write_texts(out.initStoredFields(size_of(*stored_fields)), *stored_fields);
  if (!source)
    return;
  schema::GetRequest::SourceFilter::Builder filter = out.initSource();
  filter.setEnabled(source->enabled);
  write_texts(filter.initIncludes(size_of(source->includes)), source->includes);
  write_texts(filter.initExcludes(size_of(source->excludes)), source->excludes);
}

document_answer read_document(const shard_store& store, std::string_view index_name,
                              const document_read& wanted, bool realtime) {
  if (!wanted.term_vectors.empty())
    return read_term_vectors(store, index_name, wanted, realtime);
  if (wanted.only_source)
    return read_source(store, wanted, realtime);
  document_answer answer;
  json_writer out{answer.json};
  out.begin_object().key("_index").string(index_name).key("_id").string(wanted.id);
  answer.found =
      find(store, wanted, realtime, [&](const stored_document& document, const write_stamp& stamp) {
        constexpr std::size_t usual_other_bytes = 128;
        answer.json.reserve(answer.json.size() + document.source.size() + usual_other_bytes);
        write_found(out, wanted, document, stamp);
      });
  if (!answer.found)
    out.key("found").boolean(false);
  out.end_object();
  return answer;
}

}  // namespace troupe

#include "engine/phases/page_writer.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <tuple>

#include "engine/base/error.hpp"
#include "engine/fetch/highlight/highlighter.hpp"
#include "engine/fetch/hit_document.hpp"
#include "engine/fetch/hit_writer.hpp"
#include "engine/fetch/matched_queries.hpp"
#include "engine/phases/collapse.hpp"
#include "engine/phases/inner_ranker.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/explanation.hpp"
#include "engine/search/nested_blocks.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_page_bytes = std::size_t{400} << 20;
constexpr std::size_t typical_hit_bytes = 1024;
/// So many hits have their documents fetched, and their named queries run, together.
constexpr std::size_t hits_per_batch = 128;

/// What the hits of one level are, and what they are shown with.
struct hit_scope {
  const hits_request& wanted;
  std::span<const sort_column> columns;
  /// Empty for root documents.
  std::string_view path;
  const query* highlighted;
  const query_extras* extras;
  const searcher& ranked_by;
};

std::span<const named_query> named_in(const query_extras* extras) noexcept {
  return extras == nullptr ? std::span<const named_query>{} : extras->named;
}

std::span<const nested_inner_hits> inner_hits_in(const query_extras* extras) noexcept {
  return extras == nullptr ? std::span<const nested_inner_hits>{} : extras->inner_hits;
}

void check_level(const hits_request& wanted, const query_extras* extras, const mapping& fields,
                 std::string_view index_name, std::string_view path) {
  if (wanted.fetch.fields)
    std::ignore = hit_writer{wanted.fetch, index_name, fields, path};
  for (const nested_inner_hits& inner : inner_hits_in(extras))
    check_level(parse_nested_hits(inner, fields).hits, &inner.extras, fields, index_name,
                inner.path);
}

}  // namespace

/// Writes the hits of a page, or one of their lists of inner hits.
class page_writer::level {
public:
  /// `outer` is null for the page itself.
  level(const hit_scope& scope, const page_source& source, level* outer)
      : scope_(scope),
        source_(source),
        outer_(outer),
        parts_(scope.wanted.fetch, source.context.index_name, source.fields, scope.path),
        scores_names_(scope.wanted.fetch.named_scores ||
                      (outer != nullptr && outer->scores_names_)),
        names_(named_in(scope.extras), scope.ranked_by, scores_names_) {
    if (const auto& request = scope.wanted.fetch.highlight)
      highlighter_.emplace(*request,
                           highlight_scope{source.fields, source.documents, source.context,
                                           scope.highlighted, scope.path});
    if (!scope.wanted.collapse_field.empty())
      collapsed_ = &collapse_field(source.fields, scope.wanted.collapse_field);
    for (const nested_inner_hits& asked : inner_hits_in(scope.extras))
      inner_.push_back(std::make_unique<inner_level>(asked, *this));
  }

  /// Appends the hits to `json`: noting where each ends if there are `ends`, else between commas.
  void write_hits(const ranked_hits& ranked, std::span<const std::uint32_t> ranks,
                  std::string& json, std::vector<std::uint32_t>* ends) {
    matched_queries::outcome named;
    for (std::size_t place = 0; place < ranks.size(); ++place) {
      if (place % hits_per_batch == 0)
        named =
            prepare(ranked, ranks.subspan(place, std::min(hits_per_batch, ranks.size() - place)));
      if (ends == nullptr && place > 0)
        json += ',';
      write_hit(ranked, ranks[place], named, place % hits_per_batch, json);
      if (json.size() > max_page_bytes)
        throw error{errors::circuit_breaking,
                    "the hits of one shard take more than [{}] bytes; ask for fewer",
                    max_page_bytes};
      if (ends != nullptr)
        ends->push_back(static_cast<std::uint32_t>(json.size()));
    }
  }

private:
  struct inner_level {
    inner_level(const nested_inner_hits& asked, level& outer)
        : ranker(asked, outer.scope_.path, outer.source_),
          writer(
              std::make_unique<level>(hit_scope{ranker.wanted(), ranker.columns(), asked.path,
                                                &asked.wanted, &asked.extras, ranker.ranked_by()},
                                      outer.source_, &outer)) {}

    inner_ranker ranker;
    std::unique_ptr<level> writer;
  };

  [[nodiscard]] matched_queries::outcome prepare(const ranked_hits& ranked,
                                                 std::span<const std::uint32_t> ranks) const {
    std::array<doc_id, hits_per_batch> docs;
    const fetch_options& options = scope_.wanted.fetch;
    const bool loads = scope_.path.empty() && (options.identity || options.source.enabled);
    for (std::size_t place = 0; place < ranks.size(); ++place) {
      docs[place] = ranked.hits.at(ranks[place]).doc;
      if (loads) {
        const view::location where = source_.documents.locate(docs[place]);
        where.in.data().prefetch(where.doc);
      }
    }
    return names_.run_on({docs.data(), ranks.size()});
  }

  void open(doc_id doc) {
    const view::location where = source_.documents.locate(doc);
    if (scope_.path.empty())
      return document_.open_root(where);
    if (outer_ == nullptr)
      root_.open_root({where.in, nested_blocks{where.in.data()}.holder_of(where.doc, root_level)});
    document_.open_nested(outer_ != nullptr ? outer_->document_ : root_, where.doc, scope_.path,
                          source_.fields);
  }

  void write_hit(const ranked_hits& ranked, std::uint32_t rank,
                 const matched_queries::outcome& named, std::size_t place, std::string& json) {
    const bool explains = scope_.wanted.fetch.explain;
    const bool is_slow = explains || highlighter_ || !inner_.empty();
    if (is_slow && source_.should_stop && source_.should_stop())
      throw error{errors::cancelled, "the search was cancelled while its hits were fetched"};
    const ranked_hit& hit = ranked.hits[rank];
    open(hit.doc);

    json_writer out{json};
    out.begin_object();
    if (explains) {
      out.key("_shard").string(
          fmt::format("[{}][{}]", source_.context.index_name, source_.shard_number));
      out.key("_node").string(source_.node_id);
    }
    const std::string group =
        collapsed_ != nullptr ? group_as_json(*collapsed_, ranked.groups[rank]) : std::string{};
    parts_.write(out, document_, hit.score, {scope_.wanted.collapse_field, group});
    if (highlighter_)
      highlighter_->write(out, document_);
    write_sort_values(out, ranked, rank);
    names_.write(out, named, place);
    if (explains)
      write_explanation(out.key("_explanation"), explanation_of(hit.doc));
    if (!inner_.empty()) {
      out.key("inner_hits").begin_object();
      for (const auto& inner : inner_)
        write_inner_hits(out, *inner, hit.doc, json);
      out.end_object();
    }
    out.end_object();
  }

  void write_sort_values(json_writer& out, const ranked_hits& ranked, std::uint32_t rank) const {
    const std::span<const sort_column> columns = scope_.columns;
    if (columns.empty())
      return;
    out.key("sort").begin_array();
    for (std::size_t key = 0; key < columns.size(); ++key)
      columns[key].write(out, ranked.sort_values[rank * columns.size() + key]);
    out.end_array();
  }

  [[nodiscard]] explanation explanation_of(doc_id doc) const {
    explanation why = scope_.ranked_by.explain(doc);
    if (outer_ == nullptr && source_.explain_rescoring)
      return source_.explain_rescoring(doc, std::move(why));
    return why;
  }

  /// `out` writes to `json`.
  void write_inner_hits(json_writer& out, inner_level& inner, doc_id parent,
                        std::string& json) const {
    const ranked_hits ranked = inner.ranker.rank(parent);
    const auto total = static_cast<std::int64_t>(ranked.total);
    out.key(inner.ranker.name()).begin_object().key("hits").begin_object().key("total");
    if (source_.total_as_integer)
      out.integer(total);
    else
      out.begin_object().key("value").integer(total).key("relation").string("eq").end_object();
    write_score(out.key("max_score"), ranked.max_score);

    const std::uint32_t from = inner.ranker.wanted().from;
    std::vector<std::uint32_t> ranks(std::max<std::size_t>(ranked.hits.size(), from) - from);
    std::iota(ranks.begin(), ranks.end(), from);
    out.key("hits").begin_array();
    inner.writer->write_hits(ranked, ranks, json, nullptr);
    out.end_array().end_object().end_object();
  }

  hit_scope scope_;
  const page_source& source_;
  level* outer_;
  hit_document document_;
  /// Holds `document_` if the page itself is of nested documents.
  hit_document root_;
  hit_writer parts_;
  bool scores_names_;
  matched_queries names_;
  std::optional<highlighter> highlighter_;
  const field_mapping* collapsed_ = nullptr;
  std::vector<std::unique_ptr<inner_level>> inner_;
};

page_writer::page_writer(const hits_request& wanted, std::span<const sort_column> columns,
                         const page_source& source)
    : wanted_(wanted), columns_(columns), source_(source) {}

page_writer::~page_writer() = default;

written_page page_writer::write(const ranked_hits& ranked, std::span<const std::uint32_t> ranks) {
  written_page page;
  if (ranks.empty())
    return page;
  if (!top_)
    top_ = std::make_unique<level>(hit_scope{wanted_, columns_, source_.nested_path, source_.wanted,
                                             source_.extras, source_.ranked_by},
                                   source_, nullptr);
  page.json.reserve(ranks.size() * typical_hit_bytes);
  page.ends.reserve(ranks.size());
  top_->write_hits(ranked, ranks, page.json, &page.ends);
  return page;
}

void check_page(const hits_request& wanted, const query_extras* extras, const mapping& fields,
                const query_context& context) {
  check_level(wanted, extras, fields, context.index_name, {});
}

std::chrono::microseconds hit_cost(const hits_request& wanted,
                                   const query_extras* extras) noexcept {
  const fetch_options& options = wanted.fetch;
  return std::chrono::microseconds{4 + (options.fields ? 6 : 0) + (options.highlight ? 100 : 0) +
                                   (options.explain ? 100 : 0) + 5 * named_in(extras).size() +
                                   100 * inner_hits_in(extras).size()};
}

}  // namespace troupe

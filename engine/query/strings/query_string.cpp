#include <algorithm>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "engine/base/settings.hpp"
#include "engine/base/time_zone.hpp"
#include "engine/query/compound_queries.hpp"
#include "engine/query/query_reader.hpp"
#include "engine/query/strings/piece_builder.hpp"
#include "engine/query/strings/syntax_tree.hpp"

namespace troupe {
namespace {

constexpr std::string_view exists_field = "_exists_";

struct query_string_request {
  string_options shared{};
  std::optional<std::string_view> default_field{};
  std::optional<float> tie_breaker{};
  std::optional<fuzziness> edits{};
  std::optional<absl::TimeZone> zone{};
  bool allows_leading_wildcard = true;
  bool escapes = false;
  float boost = 1;
};

/// False if the option is not one that only `query_string` has.
bool read_own_option(const query_reader& reader, const json_value& option,
                     query_string_request& request) {
  const std::string_view key = option.key();
  string_options& shared = request.shared;
  if (key == "default_field")
    request.default_field = option.as_text();
  else if (key == "type")
    shared.type = read_multi_field_type(option);
  else if (key == "tie_breaker")
    request.tie_breaker = static_cast<float>(option.as_double());
  else if (key == "quote_analyzer")
    shared.quote_chain = read_analyzer(reader, "query_string", option);
  else if (key == "phrase_slop")
    shared.words.slop = read_at_least(option, 0);
  else if (key == "enable_position_increments")
    shared.words.keeps_gaps = option.as_bool();
  else if (key == "fuzziness")
    request.edits.emplace(option.as_text());
  else if (key == "fuzzy_rewrite")
    shared.words.spelling.rewrite = parse_rewrite(option.as_text());
  else if (key == "rewrite")
    shared.patterns.rewrite = parse_rewrite(option.as_text());
  else if (key == "max_determinized_states")
    shared.patterns.max_states = read_at_least(option, 0);
  else if (key == "allow_leading_wildcard")
    request.allows_leading_wildcard = option.as_bool();
  else if (key == "time_zone")
    request.zone = parse_time_zone(option.as_text());
  else if (key == "escape")
    request.escapes = option.as_bool();
  else
    return false;
  return true;
}

/// Reads `>1`, `>=1`, `<1` or `<=1`.
std::optional<lucene::range> comparison_in(std::string_view text) {
  if (text.size() < 2 || (text[0] != '<' && text[0] != '>'))
    return std::nullopt;
  const bool inclusive = text.size() > 2 && text[1] == '=';
  lucene::range open;
  // Assigning a braced list to the conditional itself loses the text in GCC 12.
  lucene::range_end& bound = text[0] == '>' ? open.lower : open.upper;
  bound = {std::string{text.substr(inclusive ? 2 : 1)}, inclusive};
  return open;
}

/// The clauses of a group. Lucene's `AND` and `OR` have no precedence: they only change whether
/// the clauses on either side are required.
class clause_list {
public:
  explicit clause_list(bool needs_all) noexcept : needs_all_(needs_all) {}

  [[nodiscard]] std::size_t size() const noexcept { return clauses_.size(); }

  void add(const lucene::clause& written, std::optional<query> made) {
    using lucene::conjunction;
    if (!clauses_.empty() && clauses_.back().list != &bool_query::must_not) {
      if (written.joined_by == conjunction::both)
        clauses_.back().list = &bool_query::must;
      else if (written.joined_by == conjunction::either && needs_all_)
        clauses_.back().list = &bool_query::should;
    }
    if (made)
      clauses_.push_back({std::move(*made), list_for(written)});
  }

  /// The terms of a run of words become clauses of the group itself.
  void splice(const lucene::clause& written, bool_query run) {
    for (auto* terms : {&run.must, &run.should})
      for (query& term : *terms)
        add(written, std::move(term));
  }

  [[nodiscard]] query only() && { return std::move(clauses_.front().wanted); }

  [[nodiscard]] query all() && {
    bool_query combined;
    for (placed_clause& each : clauses_)
      (combined.*each.list).push_back(std::move(each.wanted));
    if (combined.must.empty() && combined.should.empty())
      combined.filter.push_back({match_all_query{}});
    return {std::move(combined)};
  }

private:
  using list_member = std::vector<query> bool_query::*;

  struct placed_clause {
    query wanted;
    list_member list;
  };

  [[nodiscard]] list_member list_for(const lucene::clause& written) const noexcept {
    if (written.marked == lucene::modifier::prohibited)
      return &bool_query::must_not;
    const bool is_required = needs_all_ ? written.joined_by != lucene::conjunction::either
                                        : written.joined_by == lucene::conjunction::both ||
                                              written.marked == lucene::modifier::required;
    return is_required ? &bool_query::must : &bool_query::should;
  }

  bool needs_all_;
  std::vector<placed_clause> clauses_;
};

/// Where the pieces of a group are looked for, unless they name a field.
struct scope {
  /// Absent if the query has a list of `fields`.
  std::optional<std::string_view> name;
  std::vector<weighted_field> fields;
};

/// Turns a syntax tree into a query. A result is absent if analysis leaves no terms.
class tree_builder {
public:
  tree_builder(query_reader& reader, const query_string_request& request) noexcept
      : reader_(reader), request_(request), pieces_(reader, request.shared) {}

  [[nodiscard]] scope scope_named(std::string_view name) const {
    const weighted_pattern pattern{std::string{name}};
    return {name, resolve_fields(*reader_.fields(), {&pattern, 1})};
  }

  [[nodiscard]] std::optional<query> build(const lucene::group& group, const scope& in) const {
    clause_list list{request_.shared.words.needs_all_terms};
    bool begins_plainly = false;
    for (const lucene::clause& clause : group.clauses) {
      std::optional<query> made = build_clause(clause, in);
      auto* run = made && made->boost == 1 && std::holds_alternative<lucene::word_run>(clause.body)
                      ? std::get_if<bool_query>(&made->node)
                      : nullptr;
      if (&clause == group.clauses.data())
        begins_plainly = made && run == nullptr && clause.marked == lucene::modifier::none;
      if (run != nullptr)
        list.splice(clause, std::move(*run));
      else
        list.add(clause, std::move(made));
    }
    if (list.size() == 0)
      return std::nullopt;
    reader_.count_clauses(group.clauses.size() - 1);
    return list.size() == 1 && begins_plainly ? std::move(list).only() : std::move(list).all();
  }

private:
  [[nodiscard]] std::optional<query> build_clause(const lucene::clause& clause,
                                                  const scope& outer) const {
    const auto build_in = [&](const scope& in) {
      return std::visit([&](const auto& body) { return this->build(body, in); }, clause.body);
    };
    std::optional<query> made =
        clause.field ? build_in(scope_named(*clause.field)) : build_in(outer);
    if (made)
      made->boost *= clause.boost;
    return made;
  }

  [[nodiscard]] std::optional<query> build_words(const std::string& text, const scope& in) const {
    if (in.name == exists_field)
      return has_value_under(reader_, text);
    if (in.name) {
      if (const auto comparison = comparison_in(text))
        return build(*comparison, in);
      // Only a range heeds the time zone.
      const field_mapping* field = request_.zone ? reader_.find(*in.name) : nullptr;
      if (field != nullptr && is_date(field->type) && text.size() > 1)
        return build(lucene::range{{text}, {text}}, in);
    }
    return pieces_.words(in.fields, text);
  }

  [[nodiscard]] std::optional<query> build(const lucene::word& word, const scope& in) const {
    return build_words(word.text, in);
  }

  [[nodiscard]] std::optional<query> build(const lucene::word_run& run, const scope& in) const {
    return build_words(run.text, in);
  }

  [[nodiscard]] std::optional<query> build(const lucene::fuzzy_word& word, const scope& in) const {
    return pieces_.fuzzy(
        in.fields, word.text,
        word.edits.empty() ? request_.edits.value_or(fuzziness{}) : fuzziness{word.edits});
  }

  [[nodiscard]] std::optional<query> build(const lucene::phrase& phrase, const scope& in) const {
    if (in.name == exists_field)
      return has_value_under(reader_, phrase.text);
    return pieces_.phrase(in.fields, phrase.text, phrase.slop.value_or(request_.shared.words.slop));
  }

  [[nodiscard]] std::optional<query> build(const lucene::prefix& prefix, const scope& in) const {
    return pieces_.prefix(in.fields, prefix.text);
  }

  [[nodiscard]] std::optional<query> build(const lucene::wildcard& wildcard,
                                           const scope& in) const {
    const std::string& pattern = wildcard.pattern;
    if (pattern == "*" && in.name)
      return in.name == "*" ? query{match_all_query{}} : has_value_under(reader_, *in.name);
    if (!request_.allows_leading_wildcard && pattern != "*" && !in.fields.empty() &&
        (pattern.starts_with('*') || pattern.starts_with('?')))
      throw error{errors::query_shard, "Failed to parse query [{}]", *request_.shared.text}
          .caused_by({errors::parse, "'*' or '?' not allowed as first character in WildcardQuery"});
    return pieces_.wildcard(in.fields, pattern);
  }

  [[nodiscard]] std::optional<query> build(const lucene::regexp& regexp, const scope& in) const {
    // Checked here, because a lenient query would pass over the failure of each field.
    require_short_regexp(reader_, regexp.pattern);
    return pieces_.regexp(in.fields, regexp.pattern);
  }

  [[nodiscard]] std::optional<query> build(const lucene::range& range, const scope& in) const {
    const auto bound_of = [](const lucene::range_end& end) {
      return end.text == "*" ? range_bound{} : range_bound{operand{end.text}, end.inclusive};
    };
    return pieces_.range(
        in.fields,
        {.lower = bound_of(range.lower), .upper = bound_of(range.upper), .zone = request_.zone});
  }

  query_reader& reader_;
  const query_string_request& request_;
  piece_builder pieces_;
};

query build(query_reader& reader, query_string_request& request) {
  const mapping& fields = *reader.fields();
  string_options& shared = request.shared;
  if (!request.default_field && shared.fields.empty()) {
    shared.fields = default_fields(fields);
    if (has_all_fields(shared.fields))
      request.default_field = "*";
  }
  shared.words.lenient =
      shared.lenient.value_or(request.default_field == "*" || has_all_fields(shared.fields) ||
                              fields.index_settings().boolean("index.query_string.lenient", false));
  shared.type.tie_breaker = request.tie_breaker.value_or(shared.type.tie_breaker);
  shared.phrase_tie_breaker = shared.type.tie_breaker;

  const tree_builder builder{reader, request};
  const scope outermost = request.default_field
                              ? builder.scope_named(*request.default_field)
                              : scope{std::nullopt, resolve_fields(fields, shared.fields)};
  const lucene::group tree =
      request.escapes ? lucene::parse(lucene::escape(*shared.text)) : lucene::parse(*shared.text);
  query wanted = builder.build(tree, outermost).value_or(query{});
  require_minimum(wanted, shared.minimum);
  return wanted;
}

}  // namespace

query read_query_string(query_reader& reader, const json_value& body) {
  query_string_request request;
  for (const json_value& option : body)
    if (!request.shared.read(reader, body.key(), option) &&
        !read_own_option(reader, option, request))
      reader.read_common_option(body.key(), option, request.boost);
  if (!request.shared.text)
    throw error{errors::parsing, "[query_string] must be provided with a [query]"};
  if (request.default_field && !request.shared.fields.empty())
    throw validation_failure("cannot use [fields] parameter in conjunction with [default_field]");
  if (reader.fields() == nullptr)
    return {};
  return boosted(reader.on_index([&] { return build(reader, request); }), request.boost);
}

}  // namespace troupe

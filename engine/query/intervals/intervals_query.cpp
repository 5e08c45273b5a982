#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "engine/analysis/analyzer.hpp"
#include "engine/base/likeness.hpp"
#include "engine/query/intervals/rule_algebra.hpp"
#include "engine/query/intervals/text_rules.hpp"
#include "engine/query/pattern_queries.hpp"
#include "engine/query/query_reader.hpp"

namespace troupe {
namespace {

using kind = interval_rule::kind;

/// In the order of their kinds.
constexpr auto filter_names =
    std::to_array<std::string_view>({"containing", "contained_by", "overlapping", "not_containing",
                                     "not_contained_by", "not_overlapping", "before", "after"});

/// The options of one rule, none of them unknown.
class rule_options {
public:
  rule_options(const json_value& body, std::initializer_list<std::string_view> known)
      : body_(body.as_object()) {
    for (const json_value& option : body)
      if (std::find(known.begin(), known.end(), option.key()) == known.end())
        throw error{errors::malformed_json, "[{}] unknown field [{}]", body.key(), option.key()};
  }

  [[nodiscard]] const json_value& body() const noexcept { return body_; }
  [[nodiscard]] const json_value* find(std::string_view key) const noexcept {
    return body_.find(key);
  }

  [[nodiscard]] const json_value& required(std::string_view key) const {
    if (const json_value* given = find(key))
      return *given;
    throw error{errors::illegal_argument, "Required [{}]", key};
  }

  [[nodiscard]] bool flag(std::string_view key, bool otherwise) const {
    return find(key) != nullptr ? find(key)->as_bool() : otherwise;
  }

  [[nodiscard]] std::int64_t number(std::string_view key, std::int64_t least,
                                    std::int64_t otherwise) const {
    const std::int64_t given = find(key) != nullptr ? find(key)->as_integer() : otherwise;
    if (given < least || given > std::numeric_limits<std::int32_t>::max())
      throw error{errors::illegal_argument, "[{}] must be from {} to 2147483647, but is [{}]", key,
                  least, given};
    return given;
  }

  [[nodiscard]] interval_order order() const {
    const json_value* mode = find("mode");
    if (mode == nullptr || find("ordered") != nullptr)
      return flag("ordered", false) ? interval_order::ordered : interval_order::unordered;
    constexpr auto names =
        std::to_array<std::string_view>({"unordered", "ordered", "unordered_no_overlap"});
    const auto* found =
        std::find(names.begin(), names.end(), absl::AsciiStrToLower(std::string{mode->as_text()}));
    if (found == names.end())
      throw error{errors::illegal_argument, "no mode can be parsed from string [{}]", mode->text()};
    return static_cast<interval_order>(found - names.begin());
  }

private:
  const json_value& body_;
};

const json_value& only_member(const json_value& holder) {
  if (holder.as_object().size() != 1)
    throw error{errors::parsing, "Expected [{}] but got [{}]",
                holder.empty() ? "FIELD_NAME" : "END_OBJECT",
                holder.empty() ? "END_OBJECT" : "FIELD_NAME"};
  return *holder.begin();
}

/// Reads the rules of one query. Those on a null field are only checked.
class rule_reader {
public:
  explicit rule_reader(query_reader& reader) noexcept : reader_(reader) {}

  /// Whether a `use_field` was not mapped, so that the whole query matches nothing.
  [[nodiscard]] bool missed_a_field() const noexcept { return missed_a_field_; }

  /// `body` is under the rule's name.
  interval_rule read(const json_value& body, const field_mapping* field) {
    const std::string_view type = body.key();
    if (type == "match")
      return read_match(body, field);
    if (type == "any_of" || type == "all_of")
      return read_list(body, field);
    if (type == "prefix")
      return read_prefix(body, field);
    if (type == "wildcard")
      return read_wildcard(body, field);
    if (type == "regexp")
      return read_regexp(body, field);
    if (type == "fuzzy")
      return read_fuzzy(body, field);
    if (type == "range")
      return read_range(body, field);
    throw error{errors::parsing,
                "Unknown interval type [{}], expecting one of [match, any_of, all_of, prefix, "
                "wildcard, regexp, fuzzy, range]",
                type};
  }

private:
  /// Null if there is nothing to search.
  const field_mapping* field_of(const rule_options& options, const field_mapping* outer) {
    const field_mapping* field = outer;
    if (const json_value* other = options.find("use_field")) {
      field = reader_.find(other->as_text());
      missed_a_field_ = missed_a_field_ || field == nullptr;
    }
    if (field == nullptr || outer == nullptr)
      return nullptr;
    if (field->type != field_type::text)
      throw error{
          errors::illegal_argument,
          "Can only use interval queries on text fields - not on [{}] which is of type [{}]",
          field->name, field->type_name};
    if (field->layout.postings != postings_detail::positions)
      throw error{errors::illegal_argument,
                  "Cannot create intervals over field [{}] with no positions indexed", field->name};
    return field;
  }

  [[nodiscard]] std::shared_ptr<const analyzer> analyzer_of(const rule_options& options,
                                                            const field_mapping& field) const {
    const json_value* name = options.find("analyzer");
    if (name == nullptr)
      return field.search_analyzer;
    auto named = reader_.fields()->find_analyzer(name->as_text());
    if (!named)
      throw error{errors::query_shard, "[intervals] analyzer [{}] not found", name->text()};
    return named;
  }

  interval_rule filtered(interval_rule own, const rule_options& options,
                         const field_mapping* field) {
    const json_value* filter = options.find("filter");
    if (filter == nullptr)
      return own;
    const json_value& relation = only_member(*filter);
    if (relation.key() == "script")
      throw error{errors::parsing, "[intervals] query: a [script] filter is not supported"};
    const auto* name = std::find(filter_names.begin(), filter_names.end(), relation.key());
    if (name == filter_names.end())
      throw error{errors::illegal_argument, "Unknown filter type [{}]", relation.key()};
    const auto is =
        static_cast<kind>(static_cast<int>(kind::containing) + (name - filter_names.begin()));
    return related_to(is, std::move(own), read(only_member(relation), field));
  }

  interval_rule read_match(const json_value& body, const field_mapping* outer) {
    const rule_options options{
        body, {"query", "max_gaps", "ordered", "mode", "analyzer", "filter", "use_field"}};
    const std::string_view text = options.required("query").as_text();
    const field_mapping* field = field_of(options, outer);
    rule_list words;
    if (field != nullptr) {
      token_list list;
      analyzer_of(options, *field)->analyze(text, list);
      words = rules_of(list, *field);
    }
    return filtered(all_of(std::move(words), options.order(), options.number("max_gaps", -1, -1)),
                    options, outer);
  }

  interval_rule read_list(const json_value& body, const field_mapping* field) {
    const bool needs_all = body.key() == "all_of";
    const rule_options options =
        needs_all ? rule_options{body, {"intervals", "filter", "max_gaps", "ordered", "mode"}}
                  : rule_options{body, {"intervals", "filter"}};
    rule_list parts;
    std::size_t leaves = 0;
    const auto add = [&](const json_value& holder) {
      require_room(leaves += leaf_count(parts.emplace_back(read(only_member(holder), field))));
    };
    if (const json_value& given = options.required("intervals"); given.is(json_kind::array))
      std::for_each(given.begin(), given.end(), add);
    else
      add(given);
    return filtered(
        needs_all ? all_of(std::move(parts), options.order(), options.number("max_gaps", -1, -1))
                  : either_of(std::move(parts)),
        options, field);
  }

  /// Rules that are written alike share one pattern, and so are equal.
  template <class Make>
  interval_rule pattern_rule(const rule_options& options, const field_mapping& field,
                             std::string label, Make make) {
    auto& pattern =
        patterns_[fmt::format("{} {} {}", options.body().key(), field.name, options.body().raw())];
    if (!pattern)
      pattern = std::make_shared<const query>(make());
    constexpr auto most = static_cast<std::int64_t>(query_reader::max_clauses);
    const std::int64_t asked =
        options.number("max_expansions", std::numeric_limits<std::int32_t>::min(), most);
    return {.is = kind::pattern,
            .amount = static_cast<std::uint32_t>(asked > 0 ? std::min(asked, most) : most),
            .field = &field,
            .pattern = pattern,
            .label = label.empty() ? "\"\"" : std::move(label)};
  }

  query accepting(const field_mapping& field, automaton terms) {
    return {
        pattern_query{&field, pattern_query::syntax::regexp, {}, admit(reader_, std::move(terms))}};
  }

  interval_rule read_prefix(const json_value& body, const field_mapping* outer) {
    const rule_options options{body, {"prefix", "analyzer", "use_field"}};
    const std::string_view text = options.required("prefix").as_text();
    const field_mapping* field = field_of(options, outer);
    if (field == nullptr)
      return {};
    std::string prefix = analyzer_of(options, *field)->normalize(text);
    const prefix_index& index = field->prefixes;
    if (const std::size_t length = letter_count(prefix);
        index.field != nullptr && index.field->layout.postings == postings_detail::positions &&
        index.min_chars <= length && length <= index.max_chars)
      return term_rule(*index.field, std::move(prefix));
    return pattern_rule(options, *field, prefix + "*",
                        [&] { return accepting(*field, automaton::from_prefix(prefix)); });
  }

  interval_rule read_wildcard(const json_value& body, const field_mapping* outer) {
    const rule_options options{body, {"pattern", "analyzer", "use_field", "max_expansions"}};
    const std::string_view text = options.required("pattern").as_text();
    const field_mapping* field = field_of(options, outer);
    if (field == nullptr)
      return {};
    const std::string pattern = normalize_wildcard(text, *analyzer_of(options, *field));
    return pattern_rule(options, *field, pattern,
                        [&] { return accepting(*field, automaton::from_wildcard(pattern)); });
  }

  interval_rule read_regexp(const json_value& body, const field_mapping* outer) {
    const rule_options options{body,
                               {"pattern", "analyzer", "use_field", "max_expansions", "flags",
                                "flags_value", "case_insensitive"}};
    const std::string_view text = options.required("pattern").as_text();
    std::string flags{options.find("flags") != nullptr ? options.find("flags")->as_text() : "ALL"};
    if (const json_value* bits = options.find("flags_value"))
      flags = regexp_flags_of(bits->as_integer());
    check_regexp_flags(flags);
    const automaton_options syntax{options.flag("case_insensitive", false), flags};
    const field_mapping* field = field_of(options, outer);
    if (field == nullptr)
      return {};
    require_short_regexp(reader_, text);
    const std::string pattern = analyzer_of(options, *field)->normalize(text);
    return pattern_rule(options, *field, pattern,
                        [&] { return accepting(*field, automaton::from_regexp(pattern, syntax)); });
  }

  interval_rule read_fuzzy(const json_value& body, const field_mapping* outer) {
    const rule_options options{
        body, {"term", "prefix_length", "transpositions", "fuzziness", "analyzer", "use_field"}};
    const std::string_view text = options.required("term").as_text();
    const json_value* edits = options.find("fuzziness");
    fuzzy_query spellings{
        field_of(options, outer),
        {},
        (edits != nullptr ? fuzziness{edits->as_text()} : fuzziness{}).edits_for(text),
        static_cast<std::uint32_t>(options.number("prefix_length", 0, 0)),
        options.flag("transpositions", true)};
    if (spellings.field == nullptr)
      return {};
    const field_mapping& field = *spellings.field;
    spellings.term = analyzer_of(options, field)->normalize(text);
    return pattern_rule(options, field, std::string{text},
                        [&] { return accepting(field, spellings_of(spellings)); });
  }

  interval_rule read_range(const json_value& body, const field_mapping* outer) {
    const rule_options options{body, {"gt", "gte", "lt", "lte", "analyzer", "use_field"}};
    const auto one_of = [&options](const char* strict, const char* inclusive) -> const json_value& {
      if ((options.find(strict) == nullptr) == (options.find(inclusive) == nullptr))
        throw error{errors::illegal_argument, "Either [{}] or [{}], one of them must be provided",
                    inclusive, strict};
      return *options.find(options.find(strict) != nullptr ? strict : inclusive);
    };
    const json_value& lower = one_of("gt", "gte");
    const json_value& upper = one_of("lt", "lte");
    const field_mapping* field = field_of(options, outer);
    if (field == nullptr)
      return {};
    const std::shared_ptr<const analyzer> chain = analyzer_of(options, *field);
    std::string from = chain->normalize(lower.as_text());
    std::string below = chain->normalize(upper.as_text());
    std::string label = fmt::format("{{{},{}}}", from, below);
    // The least term above another is that one with a zero byte.
    from.append(lower.key() == "gt" ? 1 : 0, '\0');
    below.append(upper.key() == "lte" ? 1 : 0, '\0');
    return pattern_rule(options, *field, std::move(label), [&] {
      return query{term_range_query{field, from, below}};
    });
  }

  query_reader& reader_;
  bool missed_a_field_ = false;
  std::map<std::string, std::shared_ptr<const query>> patterns_;
};

}  // namespace

query read_intervals(query_reader& reader, const json_value& body) {
  const json_value& target = only_field(body);
  if (!target.is(json_kind::object))
    throw error{errors::parsing, "Expected [START_OBJECT] but got [{}]", target.token_name()};
  const json_value* definition = nullptr;
  float boost = 1;
  for (const json_value& option : target) {
    if (option.key() == "boost" || option.key() == "_name")
      reader.read_common_option("intervals", option, boost);
    else if (const json_value* first = std::exchange(definition, &option))
      throw error{errors::parsing, "Only one interval rule can be specified, found [{}] and [{}]",
                  first->key(), option.key()};
  }
  if (definition == nullptr)
    throw error{errors::parsing, "Missing intervals from interval query definition"};

  rule_reader rules{reader};
  const field_mapping* field = reader.find(target.key());
  if (field == nullptr) {
    rules.read(*definition, nullptr);
    return {};
  }
  return reader.on_index([&]() -> query {
    auto rule = std::make_shared<const interval_rule>(rules.read(*definition, field));
    reader.count_clauses(leaf_count(*rule) - 1);
    if (rules.missed_a_field())
      return {};
    return {intervals_query{field, std::move(rule)}, boost};
  });
}

}  // namespace troupe

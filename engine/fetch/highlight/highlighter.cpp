#include "engine/fetch/highlight/highlighter.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <utility>

#include "engine/base/json_writer.hpp"
#include "engine/base/utf8.hpp"
#include "engine/fetch/highlight/markup.hpp"
#include "engine/fetch/highlight/match_finder.hpp"
#include "engine/fetch/hit_document.hpp"
#include "engine/mapping/field_extras.hpp"
#include "engine/mapping/field_listing.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/source_path.hpp"
#include "engine/query/query_parser.hpp"

namespace troupe {
namespace {

using namespace highlighting;
using style = highlight_options::style;

constexpr std::uint64_t no_last_start = std::numeric_limits<std::uint32_t>::max();

/// A field to highlight, under the name that the reply gives it.
struct shown_field {
  std::string_view name;
  const field_mapping* field;
  const highlight_options* options;
  /// Where its values are in a hit's source.
  std::vector<std::string_view> paths{};
  std::vector<match_finder> finders{};
};

bool has_vectors(const field_mapping& field) noexcept {
  return field.term_vector.positions && field.term_vector.offsets;
}

/// Whether a pattern of names stands for this field.
bool is_prose_or_keyword(const field_mapping& field, const highlight_options& options) {
  const std::string_view type = field.type_name;
  return (type == "text" || type == "keyword" || type == "match_only_text") &&
         !is_metadata_field(field.name) && (options.type != style::fvh || has_vectors(field));
}

/// A field that is named several times keeps its first place and takes its last options.
std::vector<shown_field> choose_fields(const highlight_request& request, const mapping& fields) {
  std::vector<shown_field> chosen;
  std::map<std::string_view, std::size_t> places;
  const auto add = [&](const shown_field& field) {
    if (const auto [place, is_new] = places.try_emplace(field.name, chosen.size()); is_new)
      chosen.push_back({field.name, field.field, field.options});
    else
      chosen[place->second].options = field.options;
  };
  for (const highlight_request::field& asked : request.fields) {
    if (asked.pattern.find('*') != std::string_view::npos) {
      for (const field_mapping* each : declared_fields(fields, asked.pattern))
        if (is_prose_or_keyword(resolved(*each), asked.options))
          add({each->name, &resolved(*each), &asked.options});
    } else if (const field_mapping* field = fields.find(asked.pattern)) {
      add({asked.pattern, field, &asked.options});
    }
  }
  return chosen;
}

void check_options(const shown_field& shown, const mapping& fields) {
  const highlight_options& options = *shown.options;
  const bool is_cut = options.fragment_count > 0 && shown.field->index_analyzer != nullptr;
  if (options.forces_source && !fields.source_enabled())
    throw error{errors::illegal_argument,
                "source is forced for fields [{}] but _source is disabled", shown.name};
  if (options.type == style::unified && is_cut &&
      options.boundary_scanner == highlight_options::boundary::chars)
    throw error{errors::illegal_argument, "Invalid boundary scanner type: chars"};
  if (options.type == style::unified && !options.matched_fields.empty() &&
      !options.requires_field_match)
    throw error{errors::illegal_argument,
                "Matched fields are not supported when [require_field_match] is set to [false]"};
  if (options.type != style::fvh)
    return;
  if (!has_vectors(*shown.field))
    throw error{errors::illegal_argument,
                "the field [{}] should be indexed with term vector with position offsets to be "
                "used with fast vector highlighter",
                shown.name};
  const auto least = std::max<std::uint64_t>(1, std::uint64_t{3} * options.fragment_offset);
  if (is_cut && options.fragment_size < least)
    throw error{errors::illegal_argument, "fragCharSize({}) is too small. It must be {} or higher.",
                options.fragment_size, least};
}

/// The fields whose analysis of the text is searched.
std::vector<const field_mapping*> matched_fields_of(const shown_field& shown,
                                                    const mapping& fields) {
  const highlight_options& options = *shown.options;
  if (options.type == style::plain)
    return {shown.field};
  std::vector<const field_mapping*> matched;
  const auto add = [&matched](const field_mapping* field) {
    if (field != nullptr && std::ranges::find(matched, field) == matched.end())
      matched.push_back(field);
  };
  if (options.type == style::unified || options.matched_fields.empty())
    add(shown.field);
  for (const std::string_view name : options.matched_fields)
    add(fields.find(name));
  // A query may have been turned to these, which must not hide its matches. The prefixes of
  // `search_as_you_type` are those of runs of words, and would mark too much.
  if (options.requires_field_match && shown.field->type_name == "text") {
    add(shown.field->word_pairs);
    add(shown.field->prefixes.field);
  }
  return matched;
}

}  // namespace

class highlighter::parts {
public:
  parts(const highlight_request& request, const highlight_scope& scope)
      : scope_(scope),
        max_analyzed_(scope.fields.index_settings().integer("index.highlight.max_analyzed_offset",
                                                            1'000'000)),
        fields_(choose_fields(request, scope.fields)) {
    for (shown_field& shown : fields_) {
      check_options(shown, scope.fields);
      make_finders(shown);
    }
    std::erase_if(fields_, [](const shown_field& shown) {
      return shown.finders.empty() && shown.options->no_match_size == 0;
    });
    for (shown_field& shown : fields_)
      find_paths(shown);
  }

  void write(json_writer& out, hit_document& document) {
    begin_hit();
    bool is_open = false;
    for (shown_field& shown : fields_) {
      load_text(shown, document);
      if (text_.values().empty())
        continue;
      const fragment_source source{text_,
                                   shown.finders,
                                   *shown.options,
                                   limit_,
                                   last_start_for(shown, document),
                                   shown.field->index_analyzer != nullptr};
      bool is_listed = false;
      for (const fragment& each : fragments_of(source)) {
        const std::string_view text = marked_up(each, source, buffer_);
        if (text.empty())
          continue;
        if (!std::exchange(is_open, true))
          out.key("highlight").begin_object();
        if (!std::exchange(is_listed, true))
          out.key(shown.name).begin_array();
        out.string(text);
      }
      if (is_listed)
        out.end_array();
    }
    if (is_open)
      out.end_object();
  }

private:
  /// Finders remember the terms that they meet. Making them anew now and then bounds that.
  void begin_hit() {
    steps_of_finders_ += limit_.restart();
    if (steps_of_finders_ < work_limit::max_steps)
      return;
    for (shown_field& shown : fields_)
      make_finders(shown);
    steps_of_finders_ = limit_.restart();
  }

  void make_finders(shown_field& shown) {
    shown.finders.clear();
    const highlight_options& options = *shown.options;
    const std::vector<target>& targets = targets_for(options.query);
    // `plain` takes the beginning of a text by its tokens.
    const bool needs_tokens = options.type == style::plain && options.no_match_size > 0;
    for (const field_mapping* field : matched_fields_of(shown, scope_.fields)) {
      match_finder finder{*field, targets, !options.requires_field_match, limit_};
      if (!finder.all_sought().empty() || needs_tokens)
        shown.finders.push_back(std::move(finder));
    }
  }

  void find_paths(shown_field& shown) const {
    const bool is_flattened_key = !shown.field->term_prefix.empty();
    for (const field_mapping* origin : source_fields_of(scope_.fields, *shown.field)) {
      const std::string_view path = is_flattened_key ? shown.name : origin->name;
      if (const std::string_view below = path_below(scope_.nested_path, path); !below.empty())
        shown.paths.push_back(below);
    }
  }

  /// `clause` is a `highlight_query`, or null.
  const std::vector<target>& targets_for(const json_value* clause) {
    const auto [found, is_new] = targets_.try_emplace(clause);
    if (is_new && clause != nullptr)
      found->second =
          targets_of(parse_query(*clause, scope_.fields, scope_.context), scope_.documents);
    else if (is_new && scope_.wanted != nullptr)
      found->second = targets_of(*scope_.wanted, scope_.documents);
    return found->second;
  }

  void load_text(const shown_field& shown, hit_document& document) {
    text_.clear();
    normalized_.clear();
    const field_mapping& field = *shown.field;
    if (field.stored && !shown.options->forces_source) {
      const json_value* stored = document.stored_fields();
      if (const json_value* values = stored != nullptr ? stored->find(field.name) : nullptr)
        for (const json_value& value : *values)
          add_text(value.text());
      return;
    }
    if (const json_value* source = document.source())
      for (const std::string_view path : shown.paths)
        for_each_at(*source, path, [&](const json_value& value, std::string_view rest_of_key) {
          if (value.is_scalar() && rest_of_key.empty())
            add_value(field, value);
        });
  }

  /// Takes a value of the source as the field does.
  void add_value(const field_mapping& field, const json_value& value) {
    if (value.is(json_kind::null)) {
      if (field.null_value && !field.null_value->root().is(json_kind::null))
        add_value(field, field.null_value->root());
      return;
    }
    const std::string_view text = value.text();
    if (text.size() > field.ignore_above && utf16_size(text) > field.ignore_above)
      return;
    if (field.normalizer)
      add_text(normalized_.emplace_back(parse_term(field, text)));
    else
      add_text(text);
  }

  void add_text(std::string_view text) {
    limit_.keep(sizeof(text_value) + text.size());
    text_.add(text);
  }

  /// Throws a 400 if the text is too long for the index, and the request does not cut it short.
  [[nodiscard]] std::uint64_t last_start_for(const shown_field& shown,
                                             const hit_document& document) const {
    const std::optional<std::int64_t> asked = shown.options->max_analyzed_offset;
    if (asked && (*asked <= max_analyzed_ || shown.field->has_offsets))
      return std::min(static_cast<std::uint64_t>(*asked < 0 ? max_analyzed_ : *asked),
                      no_last_start);
    std::size_t size = text_.units().size() - 1;
    if (shown.options->type == style::plain)
      size = std::ranges::max(text_.values(), {}, [](const text_value& each) {
               return each.span.size();
             }).span.size();
    if (!shown.field->has_offsets && std::cmp_greater(size, max_analyzed_))
      throw error{errors::illegal_argument,
                  "The length [{0}] of field [{1}] in doc[{2}]/index[{3}] exceeds the "
                  "[index.highlight.max_analyzed_offset] limit [{4}]. To avoid this error, set the "
                  "query parameter [max_analyzed_offset] to a value less than index setting [{4}] "
                  "and this will tolerate long field values by truncating them.",
                  size,
                  shown.field->name,
                  document.doc(),
                  scope_.context.index_name,
                  max_analyzed_};
    return no_last_start;
  }

  [[nodiscard]] static std::vector<fragment> fragments_of(const fragment_source& source) {
    if (source.options.type == style::plain)
      return stretches_of(source);
    return source.options.type == style::fvh ? windows_of(source) : passages_of(source);
  }

  highlight_scope scope_;
  std::int64_t max_analyzed_;
  work_limit limit_;
  std::size_t steps_of_finders_ = 0;
  std::map<const json_value*, std::vector<target>> targets_;
  std::vector<shown_field> fields_;

  field_text text_;
  std::deque<std::string> normalized_;
  std::string buffer_;
};

highlighter::highlighter(const highlight_request& request, const highlight_scope& scope)
    : parts_(std::make_unique<parts>(request, scope)) {}

highlighter::~highlighter() = default;

void highlighter::write(json_writer& out, hit_document& document) {
  parts_->write(out, document);
}

}  // namespace troupe

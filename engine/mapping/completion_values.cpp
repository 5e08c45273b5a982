#include <absl/functional/function_ref.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/utf8.hpp"
#include "engine/mapping/compiled_mapping.hpp"
#include "engine/mapping/completion.hpp"
#include "engine/mapping/completion_terms.hpp"
#include "engine/mapping/field_mapping.hpp"
#include "engine/mapping/field_values.hpp"
#include "engine/mapping/geo_point.hpp"

namespace troupe {
namespace {

using namespace std::string_view_literals;
using context_keys = std::set<std::string>;
using value_visitor = absl::FunctionRef<void(const json_value&)>;

/// Readings times contexts can make a short value into very many terms.
constexpr std::size_t max_bytes_of_terms = std::size_t{8} << 20;

/// Calls `visit` with the elements of an array, or else with the value itself.
void for_each_element(const json_value& value, value_visitor visit) {
  if (!value.is(json_kind::array))
    return visit(value);
  for (const json_value& element : value)
    visit(element);
}

void for_each_point(const json_value& value, value_visitor visit) {
  if (is_one_point(value))
    visit(value);
  else
    for_each_element(value, visit);
}

std::string cell_of(const json_value& point, const completion_context& context) {
  return geohash_of(normalized(parse_geo_point(point)), context.precision);
}

std::uint32_t read_weight(const json_value& value) {
  if (!value.is(json_kind::number) && !value.is(json_kind::string))
    throw error{errors::illegal_argument, "weight must be a number or string, but was [{}]",
                value.token_name()};
  std::int64_t weight = 0;
  if (!absl::SimpleAtoi(std::string{value.text()}, &weight))
    throw error{errors::illegal_argument, "weight must be an integer, but was [{}]", value.text()};
  if (weight < 0 || weight > std::numeric_limits<std::int32_t>::max())
    throw error{errors::illegal_argument,
                "weight must be in the interval [0..2147483647], but was [{}]", weight};
  return static_cast<std::uint32_t>(weight);
}

/// Keeps the character that crosses the limit.
std::string_view truncated(std::string_view text, std::size_t utf16_limit) noexcept {
  std::size_t size = 0;
  for (std::size_t units = 0; units < utf16_limit && size < text.size();)
    units += utf16_size(next_code_point(text, size));
  return text.substr(0, size);
}

bool is_blank(std::string_view text) noexcept {
  return std::ranges::all_of(text,
                             [](char byte) { return static_cast<std::uint8_t>(byte) <= ' '; });
}

bool holds(const json_value& outer, const json_value& inner) noexcept {
  const std::string_view whole = outer.raw();
  return std::less_equal{}(whole.data(), inner.raw().data()) &&
         std::less{}(inner.raw().data(), whole.data() + whole.size());
}

/// One value of one field.
class completion_reader {
public:
  completion_reader(const field_mapping& field, const json_value& value)
      : field_(field), options_(*field.completion), value_(value) {
    for_each_element(value, [this](const json_value& entry) { read_entry(entry); });
  }

  /// Takes the contexts that all inputs have from other fields.
  void follow_paths(const json_value& document, const compiled_mapping& fields) {
    for (std::size_t place = 0; place < options_.contexts.size(); ++place) {
      std::string_view path = options_.contexts[place].path;
      if (path.empty())
        continue;
      const field_mapping* source = fields.find(path);
      if (source != nullptr && source->is_multi_field)
        path = path.substr(0, path.rfind('.'));
      visit_path(document, path, 0,
                 [&](const json_value& values) { add_from_field(place, source, values); });
    }
  }

  [[nodiscard]] completion_values finish() && {
    for (const auto& [text, each] : inputs_) {
      made_.inputs.push_back(each.text);
      if (is_blank(text))
        made_.has_blank = true;
      else
        add_terms(truncated(text, options_.max_input_length), each);
    }
    return std::move(made_);
  }

private:
  struct input {
    const json_value* text = nullptr;
    std::uint32_t weight = 1;
    std::shared_ptr<const context_keys> contexts{};
  };

  void read_entry(const json_value& entry) {
    if (entry.is(json_kind::string))
      return add_input({&entry});
    if (!entry.is(json_kind::object))
      throw error{errors::parsing, "failed to parse [{}]: expected text or object, but got {}",
                  entry.key(), entry.token_name()};
    input shared;
    for (const json_value& member : entry) {
      if (member.key() == "weight")
        shared.weight = read_weight(member);
      else if (member.key() == "contexts")
        shared.contexts = std::make_shared<const context_keys>(read_contexts(member));
      else if (member.key() != "input")
        throw error{errors::illegal_argument,
                    "unknown field name [{}], must be one of [input, weight, contexts]",
                    member.key()};
    }
    if (const json_value* texts = entry.find("input"))
      for_each_element(*texts, [&](const json_value& text) {
        if (!text.is(json_kind::string))
          throw error{errors::illegal_argument, "input must be a string or array, but was [{}]",
                      text.token_name()};
        add_input({&text, shared.weight, shared.contexts});
      });
  }

  void add_input(const input& added) {
    const auto [entry, is_new] = inputs_.try_emplace(added.text->text(), added);
    if (!is_new && entry->second.weight < added.weight)
      entry->second = added;
  }

  [[nodiscard]] context_keys read_contexts(const json_value& contexts) const {
    if (options_.contexts.empty())
      throw error{errors::illegal_argument, "contexts field is not supported for field: [{}]",
                  field_.name};
    context_keys keys;
    for (const json_value& values : contexts.as_object()) {
      const std::size_t place = options_.context_named(values.key());
      const completion_context& context = options_.contexts[place];
      const auto add = [&](std::string_view text) { keys.insert(context_key(place, text)); };
      if (!context.is_geo)
        for_each_element(values, [&](const json_value& value) { add(value.as_text()); });
      else if (values.is(json_kind::string) && is_geohash(values.text()))
        add(values.text().substr(0, context.precision));
      else
        for_each_point(values, [&](const json_value& point) { add(cell_of(point, context)); });
    }
    return keys;
  }

  /// Visits what `node`, which the first `done` bytes of `path` lead to, has at the rest.
  void visit_path(const json_value& node, std::string_view path, std::size_t done,
                  value_visitor visit) const {
    if (done > path.size())
      return visit(node);
    // The other nested documents of an array are no part of the one that has the completion.
    const bool only_own = node.is(json_kind::array) && holds(node, value_) &&
                          (field_.nested_path + '.').starts_with(path.substr(0, done));
    const std::string_view rest = path.substr(done);
    for (const json_value& inner : node) {
      const std::size_t size = inner.key().size();
      if (node.is(json_kind::array)) {
        if (!only_own || holds(inner, value_))
          visit_path(inner, path, done, visit);
      } else if (rest.starts_with(inner.key()) && (rest.size() == size || rest[size] == '.')) {
        visit_path(inner, path, done + size + 1, visit);
      }
    }
  }

  /// `source` is null until the document has made it a dynamic field.
  void add_from_field(std::size_t place, const field_mapping* source, const json_value& values) {
    const completion_context& context = options_.contexts[place];
    if (context.is_geo)
      return for_each_point(values, [&](const json_value& point) {
        try {
          common_.insert(context_key(place, cell_of(point, context)));
        } catch (const error&) {  // The point's own field refuses it, or is to ignore it.
        }
      });
    const bool is_keyword = source != nullptr && source->type == field_type::keyword;
    if (source != nullptr && !is_keyword && source->type != field_type::text)
      throw error{errors::illegal_argument,
                  "Failed to parse context field [{}], only keyword and text fields are accepted",
                  context.path};
    for_each_element(values, [&](const json_value& value) {
      if (value.is_scalar() && !value.is(json_kind::null))
        common_.insert(context_key(
            place, is_keyword ? parse_term(*source, value.text()) : std::string{value.text()}));
    });
  }

  void add_terms(std::string_view text, const input& options) {
    refuse_reserved("input", text, options_.contexts.empty() ? "\0\x1E\x1F"sv : "\0\x1D\x1E\x1F"sv);
    if (!options_.contexts.empty() && common_.empty() &&
        (!options.contexts || options.contexts->empty()))
      throw error{errors::illegal_argument,
                  "Contexts are mandatory in context enabled completion field [{}]", field_.name};
    std::vector<std::string> readings = readings_of(text, *options_.index_analyzer, options_);
    // As in Lucene, a context counts as a first token, even if no other follows.
    if (!options_.contexts.empty() && readings.empty())
      readings.emplace_back();
    for (std::string& reading : readings) {
      if (!options_.contexts.empty() && options_.preserve_separators)
        reading.insert(0, 1, token_separator);
      const auto add = [&](std::string_view context) {
        add_term(completion_term(context, reading, text, options.weight));
      };
      if (options_.contexts.empty())
        add({});
      std::ranges::for_each(common_, add);
      if (options.contexts)
        std::ranges::for_each(*options.contexts, add);
    }
  }

  void add_term(std::string term) {
    bytes_ += term.size();
    if (term.size() > max_term_bytes || bytes_ > max_bytes_of_terms)
      throw error{errors::illegal_argument,
                  "The completions of field [{}] may take at most [{}] bytes each and [{}] in all",
                  field_.name, max_term_bytes, max_bytes_of_terms};
    made_.terms.push_back(std::move(term));
  }

  const field_mapping& field_;
  const completion_mapping& options_;
  const json_value& value_;
  std::map<std::string_view, input> inputs_;
  context_keys common_;
  completion_values made_;
  std::size_t bytes_ = 0;
};

}  // namespace

completion_values read_completion(const field_mapping& field, const json_value& value,
                                  const json_value& document, const compiled_mapping& fields) {
  if (value.is(json_kind::null))
    return {};
  completion_reader reader{field, value};
  reader.follow_paths(document, fields);
  return std::move(reader).finish();
}

}  // namespace troupe

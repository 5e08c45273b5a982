#include "engine/suggest/collate.hpp"

#include <absl/strings/ascii.h>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/split.hpp"
#include "engine/query/query_parser.hpp"
#include "engine/search/pacer.hpp"
#include "engine/search/searcher.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_query_bytes = std::size_t{1} << 20;

/// Returns what `text` has before `closer`, and removes both.
std::string take_tag(std::string_view& text, std::string_view closer) {
  const std::size_t end = text.find(closer);
  if (end == std::string_view::npos)
    throw error{errors::illegal_argument, "The template of [collate] lacks a [{}]", closer};
  std::string tag{text.substr(0, end)};
  absl::StripAsciiWhitespace(&tag);
  text.remove_prefix(end + closer.size());
  return tag;
}

std::string value_of(std::string_view name, bool escapes, const collate_options& collate,
                     std::string_view suggestion) {
  std::string_view text = suggestion;
  if (name != "suggestion") {
    const json_value* value = collate.params;
    while (value != nullptr && !name.empty())
      value = value->is(json_kind::object) ? value->find(take_until('.', name)) : nullptr;
    if (value == nullptr || value->is(json_kind::null))
      return {};
    text = value->is_scalar() ? value->text() : value->raw();
  }
  if (!escapes)
    return std::string{text};
  std::string quoted;
  json_writer{quoted}.string(text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

std::string render_collate(const collate_options& collate, std::string_view suggestion) {
  std::string rendered;
  std::string_view rest = collate.source;
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    rendered += rest.substr(0, open);
    const bool is_triple = rest.substr(open).starts_with("{{{");
    rest.remove_prefix(open + (is_triple ? 3 : 2));
    std::string tag = take_tag(rest, is_triple ? "}}}" : "}}");
    const bool is_json = tag == "#toJson";
    if (is_json)
      tag = take_tag(rest, "{{/toJson}}");
    else if (tag.find_first_of("#^/>=!&") == 0)
      throw error{errors::illegal_argument,
                  "The template of [collate] does not support [{{{{{}}}}}]", tag};
    rendered += value_of(tag, !is_triple && !is_json, collate, suggestion);
    if (rendered.size() > max_query_bytes)
      throw error{errors::illegal_argument, "The query of [collate] may take at most [{}] bytes",
                  max_query_bytes};
  }
  return rendered.append(rest);
}

bool collates(const suggest_task& task, const collate_options& collate,
              std::string_view suggestion) {
  const json_document json{render_collate(collate, suggestion)};
  if (!check_query(json.root()).empty())
    throw error{errors::illegal_argument, "The query of [collate] cannot look up documents"};
  const searcher search{task.shard.documents,
                        parse_query(json.root(), task.shard.fields, task.shard.context)};
  ranking any;
  any.size = 0;
  any.count_up_to = 1;
  const ranked_hits found = search.rank(any, task.should_stop);
  if (found.stopped || task.should_stop())
    throw search_stopped{};
  return found.total > 0;
}

}  // namespace troupe

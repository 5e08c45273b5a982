#include "engine/suggest/suggest_request.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/json.hpp"
#include "engine/suggest/option_values.hpp"
#include "engine/suggest/suggest.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_suggesters = 100;
constexpr std::size_t max_text_bytes = std::size_t{256} << 10;
constexpr std::uint32_t least_usual_shard_size = 5;

/// Reads the object under `term`, `phrase` or `completion`.
void read_body(const json_value& body, suggester& out) {
  if (body.key() == "phrase")
    out.options = phrase_options{};
  else if (body.key() == "completion")
    out.options = completion_options{};
  else if (body.key() == "term")
    out.options = spelling_options{};
  else
    throw error{{"named_object_not_found_exception", 400}, "unknown field [{}]", body.key()};
  std::optional<std::uint32_t> shard_size;
  for (const json_value& option : body) {
    if (option.key() == "field")
      out.field = option.as_text();
    else if (option.key() == "analyzer")
      out.analyzer_name = option.as_text();
    else if (option.key() == "size")
      out.size = read_option_count(option);
    else if (option.key() == "shard_size")
      shard_size = read_option_count(option);
    else if (!std::visit([&](auto& own) { return read_option(option, own); }, out.options))
      refuse_option(fmt::format("[{}]", body.key()), option);
  }
  if (out.field.empty())
    throw error{errors::parse, "the required field option [field] is missing"};
  out.shard_size = shard_size.value_or(std::max(out.size, least_usual_shard_size));
}

suggester read_suggester(const json_value& definition, const json_value* common_text) {
  suggester made{definition.key()};
  for (const json_value& member : definition) {
    if (member.is(json_kind::object))
      read_body(member, made);
    else if (member.key() != "text" && member.key() != "prefix" && member.key() != "regex")
      throw error{errors::parsing, "suggestion does not support [{}]", member.key()};
  }
  if (made.field.empty())
    throw error{errors::parse, "missing suggestion object"};

  const json_value* text = definition.find("text");
  const json_value* prefix = definition.find("prefix");
  const json_value* regex = definition.find("regex");
  const auto first_of = [&](const json_value* one, const json_value* other) {
    for (const json_value* given : {one, other, regex, common_text})
      if (given != nullptr)
        return read_text(max_text_bytes, *given);
    throw error{errors::illegal_argument, "The required text option is missing"};
  };
  made.text = first_of(text, prefix);
  made.pattern = first_of(prefix, text);
  if (auto* completion = std::get_if<completion_options>(&made.options)) {
    completion->is_regex = regex != nullptr && text == nullptr && prefix == nullptr;
    if (completion->is_regex && completion->fuzzy)
      throw error{errors::illegal_argument, "can not use 'fuzzy' options with 'regex"};
  }
  return made;
}

}  // namespace

std::string_view type_of(const suggester& wanted) noexcept {
  constexpr std::array<std::string_view, 3> names{"term", "phrase", "completion"};
  return names[wanted.options.index()];
}

std::shared_ptr<const suggest_request> parse_suggest(const json_value& section) {
  const json_value* common_text = section.as_object().find("text");
  if (common_text != nullptr && !common_text->is_scalar())
    common_text = nullptr;
  suggest_request request;
  for (const json_value& member : section) {
    if (member.is(json_kind::object))
      request.suggesters.push_back(read_suggester(member, common_text));
    else if (&member != common_text)
      throw error{errors::illegal_argument, "[suggest] does not support [{}]", member.key()};
    if (request.suggesters.size() > max_suggesters)
      throw error{errors::illegal_argument, "A search may have at most [{}] suggesters",
                  max_suggesters};
  }
  if (request.suggesters.empty())
    return nullptr;
  std::ranges::sort(request.suggesters, {}, &suggester::name);
  return std::make_shared<const suggest_request>(std::move(request));
}

}  // namespace troupe

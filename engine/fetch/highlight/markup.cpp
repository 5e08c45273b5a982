#include "engine/fetch/highlight/markup.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "engine/fetch/highlight/work_limit.hpp"

namespace troupe::highlighting {
namespace {

void append_text(const fragment_source& source, text_span part, std::string& out) {
  if (part.start >= part.end)
    return;
  source.limit.keep(part.size());
  if (!source.options.escapes_html)
    return source.text.copy(part, out);
  std::string plain;
  source.text.copy(part, plain);
  source.limit.keep(part.size());
  out += absl::StrReplaceAll(plain, {{"&", "&amp;"},
                                     {"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"'", "&#x27;"},
                                     {"/", "&#x2F;"}});
}

void append_tag(const fragment_source& source, std::span<const std::string_view> tags,
                std::uint32_t number, std::string& out) {
  const std::string_view tag = tags[number % tags.size()];
  source.limit.keep(tag.size());
  out += tag;
}

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view paragraph_separator = "\u2029";
  if (text.ends_with(paragraph_separator))
    text.remove_suffix(paragraph_separator.size());
  const auto is_blank = [](char each) { return static_cast<unsigned char>(each) <= ' '; };
  while (!text.empty() && is_blank(text.back()))
    text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front()))
    text.remove_prefix(1);
  return text;
}

}  // namespace

std::string_view marked_up(const fragment& shown, const fragment_source& source,
                           std::string& buffer) {
  buffer.clear();
  std::uint32_t written = shown.span.start;
  for (auto next = shown.marks.begin(); next != shown.marks.end();) {
    mark joined = *next;
    while (++next != shown.marks.end() && next->span.start < joined.span.end)
      joined.span.end = std::max(joined.span.end, next->span.end);
    const text_span span{std::max(joined.span.start, written),
                         std::min(joined.span.end, shown.span.end)};
    if (span.start >= span.end)
      continue;
    append_text(source, {written, span.start}, buffer);
    append_tag(source, source.options.pre_tags, joined.tag, buffer);
    append_text(source, span, buffer);
    append_tag(source, source.options.post_tags, joined.tag, buffer);
    written = span.end;
  }
  append_text(source, {written, shown.span.end}, buffer);
  return source.options.type == highlight_options::style::unified ? trimmed(buffer) : buffer;
}

}  // namespace troupe::highlighting

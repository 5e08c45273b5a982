#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "engine/analysis/char_filters/char_filters.hpp"
#include "engine/analysis/char_filters/html_entities.hpp"
#include "engine/analysis/text_editor.hpp"
#include "engine/base/utf8.hpp"

namespace troupe {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// These vanish. The tags of any other element become a line break.
bool is_inline_element(std::string_view name) {
  static const word_set names{
      split_words("a abbr acronym b basefont bdo big cite code dfn em font i img input kbd label q "
                  "s samp select small span strike strong sub sup textarea tt u var"),
      true};
  return names.contains(name);
}

bool is_named(std::string_view name, absl::string_view wanted) noexcept {
  return absl::EqualsIgnoreCase({name.data(), name.size()}, wanted);
}

/// Markup that is broken stays in the text. Each `strip_` method is given where the markup begins,
/// and returns where to go on.
class html_stripper {
public:
  html_stripper(text_editor& editor, const word_set& kept_tags) noexcept
      : editor_(editor), text_(editor.text()), kept_tags_(kept_tags), patience_(8 * text_.size()) {}

  void run() {
    for (std::size_t at = 0; at < text_.size();) {
      if (text_[at] == '<')
        at = strip_markup(at);
      else
        at = text_[at] == '&' ? strip_entity(at) : at + 1;
    }
  }

private:
  [[nodiscard]] bool has(std::size_t at, std::string_view wanted) const noexcept {
    return text_.substr(at).starts_with(wanted);
  }

  [[nodiscard]] std::size_t after_spaces(std::size_t at) const noexcept {
    while (at < text_.size() && absl::ascii_isspace(static_cast<unsigned char>(text_[at])))
      ++at;
    return at;
  }

  /// After the next `ending`, or at the end of the text.
  [[nodiscard]] std::size_t after(std::string_view ending, std::size_t at) const noexcept {
    const std::size_t found = text_.find(ending, at);
    return found == nowhere ? text_.size() : found + ending.size();
  }

  /// Empty if no name of XML's begins there.
  [[nodiscard]] std::string_view name_at(std::size_t start) const noexcept {
    std::size_t end = start;
    for (std::size_t next = start; next < text_.size(); end = next) {
      const auto letter = static_cast<UChar32>(next_code_point(text_, next));
      const bool is_first = end == start;
      if (letter != ':' && letter != '_' && (is_first || (letter != '-' && letter != '.')) &&
          u_hasBinaryProperty(letter, is_first ? UCHAR_ID_START : UCHAR_ID_CONTINUE) == 0)
        break;
    }
    return text_.substr(start, end - start);
  }

  [[nodiscard]] std::size_t end_of(std::string_view part) const noexcept {
    return static_cast<std::size_t>(part.end() - text_.begin());
  }

  std::size_t replace(std::size_t start, std::size_t end, std::string_view replacement = {}) {
    editor_.replace(start, end, replacement);
    return end;
  }

  std::size_t strip_entity(std::size_t start) {
    const auto entity = read_html_entity(text_.substr(start));
    if (!entity)
      return start + 1;
    std::string character;
    append_code_point(character, entity->code_point);
    return replace(start, start + entity->size, character);
  }

  std::size_t strip_markup(std::size_t start) {
    if (has(start, "<!--"))
      return replace(start, after("-->", start + 4));
    if (constexpr std::string_view opening = "<![CDATA["; has(start, opening)) {
      const std::size_t closing = text_.find("]]>", replace(start, start + opening.size()));
      return closing == nowhere ? text_.size() : replace(closing, closing + 3);
    }
    if (has(start, "</"))
      return strip_end_tag(start);
    if (!has(start, "<!") && !has(start, "<?"))
      return strip_start_tag(start);
    if (next_closing_ <= start)
      next_closing_ = text_.find('>', start);
    if (has(start, "<!"))
      return next_closing_ == nowhere ? text_.size() : replace(start, next_closing_ + 1);
    const bool is_instruction = next_closing_ != nowhere && next_closing_ > start + 2 &&
                                (has(next_closing_ - 1, "?") || has(next_closing_ - 1, "/"));
    return is_instruction ? replace(start, next_closing_ + 1) : start + 1;
  }

  std::size_t strip_tag(std::string_view name, std::size_t start, std::size_t end) {
    if (kept_tags_.contains(name))
      return end;
    return replace(start, end, is_inline_element(name) ? "" : "\n");
  }

  struct end_tag {
    /// Empty if there is no such tag.
    std::string_view name{};
    std::size_t end = 0;
  };

  [[nodiscard]] end_tag end_tag_at(std::size_t start) const noexcept {
    if (!has(start, "</"))
      return {};
    const std::string_view name = name_at(after_spaces(start + 2));
    const std::size_t closing = after_spaces(end_of(name));
    return has(closing, ">") ? end_tag{name, closing + 1} : end_tag{};
  }

  std::size_t strip_end_tag(std::size_t start) {
    const end_tag tag = end_tag_at(start);
    return tag.name.empty() ? start + 1 : strip_tag(tag.name, start, tag.end);
  }

  std::size_t strip_start_tag(std::size_t start) {
    const std::string_view name = name_at(after_spaces(start + 1));
    const std::size_t end = name.empty() ? nowhere : end_of_attributes(end_of(name));
    if (end == nowhere)
      return start + 1;
    for (const char* code : {"script", "style"})
      if (is_named(name, code) && !has(end_of(name), "/"))
        return strip_code(code, start, end);
    return strip_tag(name, start, end);
  }

  /// After the `>` of a start tag. Brackets in a quoted value do not count, unless the tag would
  /// then never end.
  std::size_t end_of_attributes(std::size_t start) {
    if (!has(start, ">") && !has(start, "/>") && !has(start, "=") && after_spaces(start) == start)
      return nowhere;
    std::size_t at = start;
    for (; patience_ > 0 && at < text_.size() && text_[at] != '<'; ++at) {
      if (text_[at] == '>')
        return at + 1;
      const std::size_t value = text_[at] == '=' ? after_spaces(at + 1) : at;
      if (value > at && (has(value, "\"") || has(value, "'")))
        at = after(text_.substr(value, 1), value + 1) - 1;
    }
    patience_ -= std::min(patience_, at - start);
    const std::size_t bracket = text_.find_first_of("<>", start);
    return bracket != nowhere && text_[bracket] == '>' ? bracket + 1 : nowhere;
  }

  /// The content of a script or a style goes even if its tags are kept.
  std::size_t strip_code(const char* element, std::size_t start, std::size_t content) {
    const bool keeps_tags = kept_tags_.contains(element);
    for (std::size_t at = content; (at = text_.find('<', at)) != nowhere;) {
      if (const end_tag tag = end_tag_at(at); is_named(tag.name, element)) {
        keeps_tags ? replace(content, at) : replace(start, tag.end, "\n");
        return tag.end;
      }
      at = has(at, "<!--") ? after("-->", at + 4) : at + 1;
    }
    return replace(keeps_tags ? content : start, text_.size());
  }

  text_editor& editor_;
  std::string_view text_;
  const word_set& kept_tags_;
  /// The bytes that may yet be read in vain, looking for a tag's end past quotes. It keeps the time
  /// linear.
  std::size_t patience_;
  /// The first `>` after the last declaration or instruction that was begun.
  std::size_t next_closing_ = 0;
};

}  // namespace

char_filter make_html_strip_filter(const stage_definition& definition) {
  return {
      {},
      [kept_tags = word_set{definition.options.list("escaped_tags"), true}](text_editor& editor) {
        html_stripper{editor, kept_tags}.run();
      }};
}

}  // namespace troupe

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "engine/analysis/characters.hpp"
#include "engine/analysis/tokenizers/standard_tokenizer.hpp"
#include "engine/analysis/tokenizers/tokenizers.hpp"
#include "engine/analysis/tokenizers/top_level_domains.hpp"

namespace troupe {
namespace {

RE2::Options longest_match_options() {
  RE2::Options options;
  options.set_longest_match(true);
  options.set_never_capture(true);
  return options;
}

/// The grammars of RFC 3986 and RFC 5322. Without a scheme, a host needs a known top-level domain.
struct address_grammar {
  std::string domain = fmt::format(R"({0}(\.{0})*)", "[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?");
  std::string known_domain = fmt::format(R"({}\.(?i:{})\.?)", domain, top_level_domains());
  std::string ipv4 = fmt::format(R"({0}(\.{0}){{3}})", "([01]?[0-9]?[0-9]|2[0-4][0-9]|25[0-5])");
  std::string numeric_host =
      fmt::format(R"({1}|\[({0}?:){{2,7}}({0}|{1})?\])", "([0-9A-Fa-f]{1,4})", ipv4);
  std::string host = fmt::format("({}|{})", numeric_host, domain);
  std::string known_host = fmt::format("({}|{})", numeric_host, known_domain);

  /// Any number of unreserved, percent-encoded or `extra` characters.
  static std::string run_of(std::string_view extra) {
    return fmt::format("([-._~A-Za-z0-9{}]|%[0-9A-Fa-f]{{2}})*", extra);
  }

  [[nodiscard]] std::string url() const {
    const std::string login = fmt::format("({0}(:{0})?@)?", run_of("!$&'()*+,;="));
    const std::string port = "(:[0-9]{1,5})";
    const std::string path = fmt::format("(/{})", run_of(";:@&=/"));
    const std::string query = fmt::format(R"((\?{}))", run_of("!$&'()*+,;=:@/?"));
    const std::string fragment = fmt::format("(#{})", run_of("!$&'()*+,;=:@/?"));
    const std::string file_path = fmt::format("/{}", run_of("?:@&=/"));
    const std::string rest =
        fmt::format("({0}{1}?{2}?{3}?|{1}{2}?{3}?|{2}{3}?|{3})", port, path, query, fragment);
    return fmt::format(
        "(?i:https?)://{login}{host}{rest}?|{known_host}{rest}|"
        "(?i:ftp)://{login}{host}{port}?{file_path}(?i:;type=[aid])?{fragment}?|"
        "(?i:file)://{host}?{file_path}{fragment}?",
        fmt::arg("login", login), fmt::arg("host", host), fmt::arg("rest", rest),
        fmt::arg("known_host", known_host), fmt::arg("port", port),
        fmt::arg("file_path", file_path), fmt::arg("fragment", fragment));
  }

  /// A host alone, and the character after it, which must not continue a word.
  [[nodiscard]] std::string bare_host() const { return known_host + R"(([^-\pL\pM\p{Nd}_]|$))"; }

  [[nodiscard]] std::string email() const {
    return fmt::format(
        R"({0}(\.{0})*@({1}|\[({2})*\]))",
        R"(([-A-Za-z0-9!#$%&'*+/=?^_`{|}~]+|"([^\x00\t\n\r"\\\x7F-\x{10FFFF}]|\\[\x00-\x7F])*"))",
        known_domain, R"([^\x00\t\n\r\[\\\]\x{80}-\x{10FFFF}]|\\[\x00-\x7F])");
  }
};

struct address_patterns {
  explicit address_patterns(const address_grammar& grammar = {})
      : url(grammar.url(), longest_match_options()),
        bare_host(grammar.bare_host(), longest_match_options()),
        email(grammar.email(), longest_match_options()) {}

  RE2 url;
  RE2 bare_host;
  RE2 email;
};

std::size_t match_size(const RE2& pattern, std::string_view text) {
  re2::StringPiece match;
  const bool found =
      pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, &match, 1);
  return found ? match.size() : 0;
}

/// Most words are followed by a space before any character that an address needs.
bool may_be_address(std::string_view text) noexcept {
  for (const char byte : text) {
    if (byte == '.' || byte == ':' || byte == '@' || byte == '"')
      return true;
    if (static_cast<signed char>(byte) <= ' ')
      break;
  }
  return false;
}

/// The longest of the URL, the address and the word that begin `text`. A tie goes to the first.
word_match longest_token(std::string_view text, word_match word) {
  static const address_patterns patterns;
  if (constexpr std::string_view scheme = "mailto:";
      absl::StartsWithIgnoreCase({text.data(), text.size()}, scheme.data()) &&
      match_size(patterns.email, text.substr(scheme.size())) > 0)
    return {scheme.size() - 1, token_type::alphanumeric};
  const std::size_t url = match_size(patterns.url, text);
  const std::size_t email = match_size(patterns.email, text);
  const std::size_t host = match_size(patterns.bare_host, text);
  const std::size_t longest = std::max({url, email, host, word.type ? word.size : 1});
  if (url == longest)
    return {url, token_type::url};
  if (host == longest) {
    const bool ends_text = absl::ascii_isalnum(static_cast<unsigned char>(text[host - 1])) ||
                           (text.starts_with('[') && text.find(']') == host - 1);
    return {ends_text ? host : character_before(text, host), token_type::url};
  }
  return email == longest ? word_match{email, token_type::email} : word;
}

}  // namespace

tokenizer make_url_email_tokenizer(const stage_definition& definition) {
  // At each character, it may read a whole token ahead.
  constexpr std::size_t longest_address = 8192;
  const std::size_t max_length = definition.max_token_length();
  return {.longest_term = 3 * max_length,
          .split = [max_length](std::string_view text, token_list& out) {
            for (std::size_t start = 0; start < text.size();) {
              const std::string_view ahead =
                  text.substr(start, std::min(max_length, std::size_t{longest_address}));
              word_match found = match_word(text.substr(start), max_length);
              if (may_be_address(ahead))
                found = longest_token(ahead, found);
              if (found.type)
                out.add(start, start + found.size, *found.type);
              start += found.size;
            }
          }};
}

}  // namespace troupe

#include "actors/gateway/layout.hpp"

#include "engine/base/json.hpp"
#include "engine/base/json_writer.hpp"

namespace troupe {
namespace {

void new_line(std::string& out, std::size_t depth) {
  out += '\n';
  out.append(2 * depth, ' ');
}

/// The length, with both quotes, of the string that `json` begins with.
std::size_t string_length(std::string_view json) {
  std::size_t at = 1;
  while (at < json.size() && json[at] != '"')
    at += json[at] == '\\' ? 2 : 1;
  return at + 1;
}

// Scalars keep JSON's form, which YAML reads the same way.
void write_yaml(std::string& out, const json_value& value, std::size_t depth) {
  if (value.empty()) {
    out += ' ';
    if (value.is(json_kind::string))
      json_writer{out}.string(value.text());
    else
      json_writer{out}.compact(value);
    return;
  }
  for (const json_value& child : value) {
    new_line(out, depth);
    if (value.is(json_kind::object))
      json_writer{out}.key(child.key());
    else
      out += '-';
    write_yaml(out, child, depth + 1);
  }
}

}  // namespace

std::string pretty_json(std::string_view json) {
  constexpr std::string_view blanks = " \t\r\n";
  std::string out;
  std::size_t depth = 0;
  for (std::size_t at = json.find_first_not_of(blanks); at < json.size();) {
    const char token = json[at];
    const std::string_view text =
        json.substr(at, token == '"' ? string_length(json.substr(at)) : 1);
    at = json.find_first_not_of(blanks, at + text.size());
    const bool closes_next = at < json.size() && (json[at] == '}' || json[at] == ']');
    out += token == ':' ? " : " : text;
    if ((token == '{' || token == '[') && closes_next)
      out += ' ';
    else if (token == '{' || token == '[')
      new_line(out, ++depth);
    else if (token == ',')
      new_line(out, depth);
    else if (closes_next)
      new_line(out, --depth);
  }
  return out + '\n';
}

std::string json_as_yaml(std::string_view json) {
  std::string out = "---";
  write_yaml(out, json_document{json}.root(), 0);
  return out + '\n';
}

}  // namespace troupe

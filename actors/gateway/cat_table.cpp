#include "actors/gateway/cat_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "actors/cluster/names.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/suggestion.hpp"
#include "engine/base/units.hpp"
#include "engine/base/wildcard.hpp"

namespace troupe {
namespace {

using cell_row = std::vector<cat_cell>;

/// So that a short request cannot ask for a huge answer.
constexpr std::size_t most_columns = 200;

struct chosen_column {
  /// As the request spelled it.
  std::string label;
  std::size_t position;
};

std::size_t find_column(std::span<const cat_heading> headings, std::string_view name,
                        std::string_view parameter) {
  std::vector<std::string_view> names;
  for (const cat_heading& heading : headings) {
    const auto aliases = split_list(heading.aliases, ' ');
    if (heading.name == name || std::ranges::find(aliases, name) != aliases.end())
      return names.size();
    names.push_back(heading.name);
  }
  const std::string suggestion = did_you_mean(name, names);
  throw error(errors::illegal_argument, "unknown column [{}] in [{}]; [help] lists the columns{}{}",
              name, parameter, suggestion.empty() ? "" : ":", suggestion);
}

std::vector<chosen_column> choose_columns(const request& in,
                                          std::span<const cat_heading> headings) {
  std::vector<chosen_column> chosen;
  const auto add_all = [&](auto is_wanted) {
    for (std::size_t i = 0; i < headings.size(); ++i) {
      if (is_wanted(headings[i]))
        chosen.push_back({std::string{headings[i].name}, i});
    }
  };
  const std::vector<std::string> names = in.list("h");
  if (names.empty())
    add_all([](const cat_heading& heading) { return heading.is_default; });
  for (const std::string& name : names) {
    if (is_pattern(name))
      add_all([&](const cat_heading& heading) { return matches_wildcard(name, heading.name); });
    else
      chosen.push_back({name, find_column(headings, name, "h")});
    if (chosen.size() > most_columns)
      throw error(errors::illegal_argument, "[h] names more than [{}] columns", most_columns);
  }
  return chosen;
}

void sort_rows(const request& in, std::span<const cat_heading> headings,
               std::vector<cell_row>& rows) {
  std::vector<std::pair<std::size_t, bool>> keys;
  for (std::string_view key : split_list(in.text("s"))) {
    const bool is_descending = key.ends_with(":desc");
    if (is_descending || key.ends_with(":asc"))
      key = key.substr(0, key.rfind(':'));
    keys.emplace_back(find_column(headings, key, "s"), is_descending);
  }
  std::ranges::stable_sort(rows, [&](const cell_row& left, const cell_row& right) {
    for (const auto& [column, is_descending] : keys) {
      if (left[column] != right[column])
        return is_descending ? right[column] < left[column] : left[column] < right[column];
    }
    return false;
  });
}

/// Spells cells, in the units that the request asks for.
class speller {
public:
  explicit speller(const request& in) {
    if (const std::string_view unit = in.text("bytes"); !unit.empty())
      byte_unit_ = parse_bytes(one_of(unit, "bytes"), "bytes");
    if (const std::string_view unit = in.text("time"); !unit.empty())
      time_unit_ = parse_duration(one_of(unit, "time"), "time");
  }

  std::string operator()(std::monostate /*blank*/) const { return {}; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{:.2f}", number); }
  std::string operator()(percentage share) const { return fmt::format("{:.1f}%", share.value); }
  std::string operator()(byte_count size) const {
    return byte_unit_ ? std::to_string(size.bytes / *byte_unit_) : format_bytes(size.bytes);
  }
  std::string operator()(std::chrono::milliseconds time) const {
    return time_unit_ ? std::to_string(time / *time_unit_) : format_duration(time);
  }

private:
  [[nodiscard]] static std::string one_of(std::string_view unit, std::string_view parameter) {
    if (!std::ranges::all_of(unit, [](char letter) { return letter >= 'a' && letter <= 'z'; }))
      throw error(errors::illegal_argument, "[{}] is not a unit of [{}]", unit, parameter);
    return fmt::format("1{}", unit);
  }

  std::optional<std::int64_t> byte_unit_;
  std::optional<std::chrono::nanoseconds> time_unit_;
};

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string lay_out(const std::vector<std::vector<std::string>>& lines,
                    const std::vector<bool>& is_right_aligned) {
  std::vector<std::size_t> widths(is_right_aligned.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], width_of(line[i]));
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::size_t padding = widths[i] - width_of(line[i]);
      text.append(is_right_aligned[i] ? padding : 0, ' ').append(line[i]);
      if (i + 1 < widths.size())
        text.append(is_right_aligned[i] ? 1 : padding + 1, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string as_help(std::span<const cat_heading> headings) {
  std::vector<std::vector<std::string>> lines;
  for (const cat_heading& heading : headings)
    lines.push_back({std::string{heading.name}, "|",
                     fmt::format("{}", fmt::join(split_list(heading.aliases, ' '), ",")), "|",
                     std::string{heading.meaning}});
  return lay_out(lines, std::vector<bool>(5));
}

std::string as_text(const std::vector<chosen_column>& columns, const std::vector<cell_row>& rows,
                    const speller& spell, bool with_labels) {
  std::vector<std::vector<std::string>> lines;
  if (with_labels) {
    lines.emplace_back();
    for (const chosen_column& column : columns)
      lines.back().push_back(column.label);
  }
  std::vector<bool> is_numeric(columns.size());
  for (const cell_row& row : rows) {
    lines.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const cat_cell& cell = row[columns[i].position];
      lines.back().push_back(std::visit(spell, cell));
      if (!lines.back().back().empty() && !std::holds_alternative<std::string>(cell))
        is_numeric[i] = true;
    }
  }
  return lay_out(lines, is_numeric);
}

std::string as_json(const std::vector<chosen_column>& columns, const std::vector<cell_row>& rows,
                    const speller& spell) {
  std::string json;
  json_writer out{json};
  out.begin_array();
  for (const cell_row& row : rows) {
    out.begin_object();
    for (const chosen_column& column : columns) {
      if (std::holds_alternative<std::monostate>(row[column.position]))
        out.key(column.label).null();
      else
        out.key(column.label).string(std::visit(spell, row[column.position]));
    }
    out.end_object();
  }
  out.end_array();
  return json;
}

}  // namespace

cat_cell text_cell(std::string_view text) {
  return text.empty() ? cat_cell{} : std::string{text};
}

void send_cells(const responder& out, std::span<const cat_heading> headings,
                std::vector<cell_row> rows) {
  const request& in = out.asked();
  if (in.boolean("help", false)) {
    out.send_text(as_help(headings));
    return;
  }
  const std::vector<chosen_column> columns = choose_columns(in, headings);
  const speller spell{in};
  const bool with_labels = in.boolean("v", false);
  sort_rows(in, headings, rows);
  if (in.text("format") == "json" || in.text("format") == "yaml")
    out.send(200, as_json(columns, rows, spell));
  else
    out.send_text(as_text(columns, rows, spell, with_labels));
}

}  // namespace troupe

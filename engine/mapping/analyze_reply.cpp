#include "engine/mapping/analyze_reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "engine/analysis/stages.hpp"
#include "engine/analysis/word_set.hpp"
#include "engine/base/error.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/utf16_cursor.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{128} << 20;

/// Keeps the sum of what the stages show within the limit.
class reply_budget {
public:
  void spend(std::size_t bytes) {
    if ((spent_ += bytes) > max_reply_bytes)
      throw error{errors::illegal_argument,
                  "the reply of _analyze is larger than the limit of [{}] bytes", max_reply_bytes};
  }

private:
  std::size_t spent_ = 0;
};

/// Turns the offsets of a list, which come in no order, into UTF-16 code units in one pass.
class utf16_offsets {
public:
  utf16_offsets(std::string_view text, const token_list& list) {
    for (const token& each : list.tokens)
      bytes_.insert(bytes_.end(), {each.start, each.end});
    std::ranges::sort(bytes_);
    utf16_cursor cursor{text, 0};
    for (const std::uint32_t byte : bytes_)
      units_.push_back(cursor.at(byte));
  }

  [[nodiscard]] std::int64_t at(std::uint32_t byte) const noexcept {
    return units_[static_cast<std::size_t>(std::ranges::lower_bound(bytes_, byte) -
                                           bytes_.begin())];
  }

private:
  std::vector<std::uint32_t> bytes_;
  std::vector<std::int64_t> units_;
};

/// Which further attributes of a token are shown.
struct explained_attributes {
  [[nodiscard]] bool shows(std::string_view name) const {
    return named.empty() || named.contains(name);
  }

  word_set named;
  /// A token has this one only once a stage has looked at it.
  bool has_keyword = false;
};

/// The tokens that one stage makes of all texts, as JSON.
class token_report {
public:
  token_report(const analyze_input& input, const analyzer_chain& chain, reply_budget& budget,
               std::optional<explained_attributes> explained = std::nullopt)
      : input_(input),
        offset_gap_(chain.offset_gap),
        budget_(budget),
        explained_(std::move(explained)) {}

  void add(std::string_view text, const token_list& list) {
    if ((count_ += list.tokens.size()) > input_.max_tokens)
      throw error{errors::illegal_argument,
                  "The number of tokens produced by calling _analyze has exceeded the allowed "
                  "maximum of [{}]. This limit can be set by changing the "
                  "[index.analyze.max_token_count] index level setting.",
                  input_.max_tokens};
    const utf16_offsets offsets{text, list};
    for (const token& each : list.tokens) {
      const std::size_t written = elements_.size();
      elements_ += written == 0 ? "" : ",";
      json_writer out{elements_};
      out.begin_object().key("token").string(list.term(each));
      out.key("start_offset").integer(first_unit_ + offsets.at(each.start));
      out.key("end_offset").integer(first_unit_ + offsets.at(each.end));
      out.key("type").string(name_of(each.type));
      out.key("position").integer(first_position_ + each.position);
      write_attributes(out, list.term(each), each);
      out.end_object();
      budget_.spend(elements_.size() - written);
    }
    first_unit_ += static_cast<std::int64_t>(utf16_size(text)) + offset_gap_;
    first_position_ += std::int64_t{list.position_count} + input_.position_gap;
  }

  /// Writes the member `tokens`.
  void write(json_writer& out) const { out.key("tokens").raw(fmt::format("[{}]", elements_)); }

  void write_named(json_writer& out, std::string_view name) const {
    write(out.begin_object().key("name").string(name));
    out.end_object();
  }

private:
  void write_attributes(json_writer& out, std::string_view term, const token& each) const {
    const auto shows = [this](std::string_view name) {
      return explained_ && explained_->shows(name);
    };
    if (shows("bytes")) {
      const std::span bytes{reinterpret_cast<const unsigned char*>(term.data()), term.size()};
      out.key("bytes").string(fmt::format("[{:x}]", fmt::join(bytes, " ")));
    }
    if (shows("keyword") && explained_->has_keyword)
      out.key("keyword").boolean(each.is_keyword);
    if (shows("positionLength") || each.position_length > 1)
      out.key("positionLength").integer(each.position_length);
    if (shows("termFrequency"))
      out.key("termFrequency").integer(1);
  }

  const analyze_input& input_;
  std::uint32_t offset_gap_;
  reply_budget& budget_;
  std::optional<explained_attributes> explained_;
  std::string elements_;
  std::size_t count_ = 0;
  std::int64_t first_unit_ = 0;
  std::int64_t first_position_ = 0;
};

token_report report_whole(const analyzer& stages, const analyze_input& input, reply_budget& budget,
                          std::optional<explained_attributes> explained) {
  token_report report{input, stages.chain(), budget, std::move(explained)};
  token_list list;
  for (const std::string& text : input.texts) {
    stages.analyze(text, list);
    report.add(text, list);
  }
  return report;
}

void write_filtered_texts(json_writer& out, const analyzer_chain& chain,
                          const std::vector<std::vector<std::string>>& filtered) {
  out.key("charfilters").begin_array();
  for (std::size_t stage = 0; stage < chain.char_filters.size(); ++stage) {
    out.begin_object().key("name").string(chain.char_filters[stage].name);
    out.key("filtered_text").begin_array();
    for (const std::vector<std::string>& versions : filtered)
      out.string(versions[stage]);
    out.end_array().end_object();
  }
  out.end_array();
}

void explain_each_stage(json_writer& out, const analyzer_chain& chain, const analyze_input& input,
                        explained_attributes explained) {
  reply_budget budget;
  token_report split{input, chain, budget, explained};
  std::vector<token_report> reports;
  for (const token_filter& filter : chain.filters) {
    explained.has_keyword |= filter.traits.heeds_keywords;
    reports.emplace_back(input, chain, budget, explained);
  }
  std::vector<std::vector<std::string>> filtered;
  token_list list;
  for (const std::string& text : input.texts) {
    std::vector<std::string>& versions = filtered.emplace_back();
    chain.tokenize(text, list, [&](std::string_view version) {
      budget.spend(sizeof(std::string) + version.size());
      versions.emplace_back(version);
    });
    split.add(text, list);
    for (std::size_t stage = 0; stage < reports.size(); ++stage) {
      chain.filters[stage].apply(list);
      reports[stage].add(text, list);
    }
  }
  write_filtered_texts(out, chain, filtered);
  split.write_named(out.key("tokenizer"), chain.splitter.name);
  out.key("tokenfilters").begin_array();
  for (std::size_t stage = 0; stage < reports.size(); ++stage)
    reports[stage].write_named(out, chain.filters[stage].name);
  out.end_array();
}

}  // namespace

std::string list_tokens(const analyzer& stages, const analyze_input& input) {
  reply_budget budget;
  std::string reply;
  json_writer out{reply};
  report_whole(stages, input, budget, std::nullopt).write(out.begin_object());
  out.end_object();
  return reply;
}

std::string explain_tokens(const analyzer& stages, const analyze_input& input,
                           const std::vector<std::string>& attributes) {
  const analyzer_chain& chain = stages.chain();
  explained_attributes explained{word_set{attributes, true}};
  std::string reply;
  json_writer out{reply};
  out.begin_object().key("detail").begin_object().key("custom_analyzer").boolean(chain.is_custom);
  if (chain.is_custom) {
    explain_each_stage(out, chain, input, explained);
  } else {
    for (const token_filter& filter : chain.filters)
      explained.has_keyword |= filter.traits.heeds_keywords;
    reply_budget budget;
    report_whole(stages, input, budget, explained).write_named(out.key("analyzer"), chain.name);
  }
  out.end_object().end_object();
  return reply;
}

}  // namespace troupe

// The filters that join neighbouring terms.

#include <algorithm>
#include <span>
#include <utility>

#include "engine/analysis/filters/filters.hpp"
#include "engine/analysis/stage_catalog.hpp"
#include "engine/analysis/token_edits.hpp"
#include "engine/base/error.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_shingle_size = 256;

/// A bound for shingles of one size. One that begins with fillers counts against its first term.
std::size_t shingle_growth(std::size_t size, std::size_t padding_bytes) noexcept {
  return size * (1 + padding_bytes);
}

/// The `shingle` filter. It reads tokens in their order, whether or not they are stacked.
struct shingler {
  struct slot {
    token held;
    /// It stands for a token that was dropped.
    bool is_filler;
  };

  void operator()(token_list& list) const {
    token_writer out{list};
    const std::vector<slot> slots = fill_holes(list, out);
    const bool has_unigrams = sizes.has_unigrams || (keeps_short_texts && slots.size() < sizes.min);
    for (std::size_t first = 0; first < slots.size(); ++first)
      add_from(std::span{slots}.subspan(first), has_unigrams, list, out);
    out.finish();
    list.has_overlapping_grams |= sizes.has_unigrams || sizes.min != sizes.max;
  }

  [[nodiscard]] std::vector<slot> fill_holes(const token_list& list,
                                             const token_writer& out) const {
    std::vector<slot> slots;
    const auto fill = [&](std::size_t holes, token next) {
      next.end = next.start;
      slots.insert(slots.end(), std::min<std::size_t>(holes, sizes.max - 1), {next, true});
    };
    for (std::size_t index = 0; index < out.input().size(); ++index) {
      fill(std::max(out.step_of(index), 1U) - 1, out.input()[index]);
      slots.push_back({out.input()[index], false});
    }
    token end{};
    end.start = static_cast<std::uint32_t>(list.original.size());
    fill(out.trailing_positions(), end);
    return slots;
  }

  void add_from(std::span<const slot> slots, bool has_unigrams, token_list& list,
                token_writer& out) const {
    std::uint32_t step = 1;
    bool has_term = !slots.front().is_filler;
    if (has_unigrams && has_term)
      out.add(slots.front().held, std::exchange(step, 0)).position_length = 1;
    std::string joined;
    for (std::size_t size = 1; size <= std::min<std::size_t>(sizes.max, slots.size()); ++size) {
      const slot& last = slots[size - 1];
      if (size > 1)
        joined += separator;
      joined.append(last.is_filler ? std::string_view{filler} : list.term(last.held));
      require_room_for_bytes(list, joined.size());
      has_term |= !last.is_filler;
      if (size < sizes.min || !has_term)
        continue;
      token& shingle = out.add(slots.front().held, std::exchange(step, 0));
      set_term(list, shingle, joined);
      shingle.end = std::max(shingle.start, last.held.end);
      shingle.type = token_type::shingle;
      shingle.position_length =
          static_cast<std::uint16_t>(sizes.has_unigrams ? size : size - sizes.min + 1);
    }
  }

  shingle_sizes sizes;
  bool keeps_short_texts;
  std::string separator;
  std::string filler;
};

/// Makes a shingle of each path through the graph that has enough terms.
class path_shingler {
public:
  path_shingler(token_list& list, std::size_t size, std::string_view filler, bool pads_end)
      : list_(list),
        out_(list),
        size_(size),
        filler_(filler),
        end_(list.position_count + (pads_end ? size - 1 : 0)) {}

  void run() {
    for (const token& first : out_.input()) {
      joined_ = list_.term(first);
      if (first.position + size_ <= end_)
        extend(first, first, 1);
    }
  }

private:
  void extend(const token& first, const token& last, std::size_t size) {
    const std::vector<token>& input = out_.input();
    const std::uint32_t wanted = last.position + last.position_length;
    const auto next = std::ranges::lower_bound(input, wanted, {}, &token::position);
    const std::size_t reached = next == input.end() ? end_ : next->position;
    const std::size_t holes =
        std::min(std::max<std::size_t>(reached, wanted) - wanted, size_ - size);
    for (std::size_t hole = 0; hole < holes; ++hole)
      joined_.append(" ").append(filler_);
    if (size + holes == size_)
      return add(first, last);
    const std::size_t joined_size = joined_.size();
    for (auto each = next; each != input.end() && each->position == reached; ++each) {
      // Paths that end too early add no token, but must not be free.
      require_room_for_tokens(list_, ++steps_ / size_);
      joined_.resize(joined_size);
      joined_.append(" ").append(list_.term(*each));
      extend(first, *each, size + holes + 1);
    }
  }

  void add(const token& first, const token& last) {
    token& shingle = out_.add(first);
    set_term(list_, shingle, joined_);
    shingle.end = std::max(first.start, last.end);
    shingle.type = token_type::shingle;
    shingle.position_length = 1;
  }

  token_list& list_;
  token_writer out_;
  std::size_t size_;
  std::string_view filler_;
  /// The position after the last that a shingle may cover.
  std::size_t end_;
  std::string joined_;
  std::size_t steps_ = 0;
};

/// Joins each common word with its neighbours. In a query, the pairs stand for their words.
void add_common_grams(token_list& list, const word_set& common, bool is_query) {
  token_writer out{list};
  const std::vector<token>& input = out.input();
  bool ends_pair = false;
  for (std::size_t index = 0; index < input.size(); ++index) {
    const token& each = input[index];
    const bool is_last = index + 1 == input.size();
    const bool begins_pair = !is_last && (common.contains(list.term(each)) ||
                                          common.contains(list.term(input[index + 1])));
    if (!is_query || !(begins_pair || (is_last && ends_pair)))
      out.add(each, out.step_of(index));
    ends_pair = begins_pair;
    if (!begins_pair)
      continue;
    token& pair = out.add(each, is_query ? 1 : 0);
    set_term(list, pair, fmt::format("{}_{}", list.term(each), list.term(input[index + 1])));
    pair.end = std::max(each.start, input[index + 1].end);
    pair.type = token_type::gram;
    pair.is_keyword = false;
    pair.position_length = is_query ? 1 : 2;
  }
  out.finish();
}

}  // namespace

token_filter make_shingle_filter(const stage_definition& definition) {
  const settings& options = definition.options;
  const auto size = [&](std::string_view key, std::size_t least) {
    return static_cast<std::uint32_t>(definition.count(key, 2, least, max_shingle_size));
  };
  shingle_sizes sizes{.min = size("min_shingle_size", 2),
                      .has_unigrams = options.boolean("output_unigrams", true)};
  sizes.max = size("max_shingle_size", sizes.min);
  const std::uint32_t spread = sizes.max - sizes.min + (sizes.has_unigrams ? 1 : 0);
  const std::int64_t allowed =
      definition.catalog.index_settings().integer("index.max_shingle_diff", 3);
  if (spread > allowed)
    throw error{errors::illegal_argument,
                "In Shingle TokenFilter the difference between max_shingle_size and "
                "min_shingle_size (and +1 if outputting unigrams) must be less than or equal to: "
                "[{}] but was [{}]. This limit can be set by changing the "
                "[index.max_shingle_diff] index level setting.",
                allowed, spread};
  shingler joiner{sizes, options.boolean("output_unigrams_if_no_shingles", false),
                  std::string{options.text("token_separator", " ")},
                  std::string{options.text("filler_token", "_")}};
  const std::size_t padding = joiner.separator.size() + joiner.filler.size();
  return {{.growth = (spread + 1) * sizes.max * shingle_growth(sizes.max, padding),
           .weight = spread + 1,
           .in_synonym_rules = rule_role::refused,
           .shingles = sizes},
          std::move(joiner)};
}

token_filter fixed_shingle_filter(std::size_t size, std::string filler, bool pads_end) {
  const stage_traits traits{.growth = shingle_growth(size, filler.size())};
  return {traits, [size, filler = std::move(filler), pads_end](token_list& list) {
            path_shingler{list, size, filler, pads_end}.run();
          }};
}

token_filter make_common_grams_filter(const stage_definition& definition) {
  const auto listed = definition.named_words("common_words");
  if (!listed && !definition.is_built_in)
    throw error{errors::illegal_argument,
                "missing or empty [common_words] or [common_words_path] configuration for "
                "common_grams token filter"};
  const word_set common{listed.value_or(stage_definition::word_list{}),
                        definition.options.boolean("ignore_case", false)};
  return {{.growth = 3, .weight = 2, .in_synonym_rules = rule_role::refused},
          [common, is_query = definition.options.boolean("query_mode", false)](token_list& list) {
            add_common_grams(list, common, is_query);
          }};
}

}  // namespace troupe

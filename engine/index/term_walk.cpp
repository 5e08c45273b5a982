#include "engine/index/term_walk.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include "engine/index/format/field_reader.hpp"
#include "engine/index/format/term_dictionary.hpp"
#include "engine/index/format/term_guides.hpp"

namespace troupe {
namespace {

using accepted_visitor = absl::FunctionRef<bool(const term_cursor&, automaton::state)>;

constexpr unsigned terms_per_pace = 64;
/// A target that is longer seldom leads to a later block.
constexpr std::size_t longest_extension = 16;

// In nanoseconds.
constexpr std::uint64_t term_cost = 15;
constexpr std::uint64_t seek_cost = 300;

/// Follows an automaton along one text after another, and says where to go on when one fails.
class trail {
public:
  explicit trail(const automaton& wanted) : wanted_(wanted), states_{wanted.start()} {}

  /// False if no accepted text begins with `text`, which begins with `shared` bytes of the last.
  bool follow(std::string_view text, std::size_t shared) {
    if (states_.size() <= text.size())
      states_.resize(2 * text.size());
    std::size_t depth = std::min(depth_, shared);
    for (automaton::state at = states_[depth]; depth < text.size(); states_[++depth] = at) {
      at = wanted_.step(at, text[depth]);
      if (at == automaton::dead)
        break;
    }
    depth_ = depth;
    return depth == text.size();
  }

  /// How many bytes were followed.
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }
  [[nodiscard]] automaton::state state_at(std::size_t depth) const noexcept {
    return states_[depth];
  }

  /// Appends a text that no accepted one is below.
  void append_least(std::string& out) const { extend(wanted_.start(), out); }

  /// The same for the accepted texts above those that begin with the followed bytes of `text` and
  /// the one after them. False if there are none.
  bool append_next(std::string_view text, std::string& out) const {
    for (std::size_t depth = depth_ + 1; depth-- > 0;) {
      const unsigned above = static_cast<std::uint8_t>(text[depth]) + 1U;
      if (const std::optional<char> byte = wanted_.next_byte(states_[depth], above)) {
        out.append(text.substr(0, depth)).push_back(*byte);
        extend(wanted_.step(states_[depth], *byte), out);
        return true;
      }
    }
    return false;
  }

private:
  void extend(automaton::state from, std::string& out) const {
    for (std::size_t added = 0; added < longest_extension && !wanted_.is_accepting(from); ++added) {
      const char least = wanted_.next_byte(from, 0).value_or(0);
      if (least == 0)
        return;
      out += least;
      from = wanted_.step(from, least);
    }
  }

  const automaton& wanted_;
  /// The state before each byte, and after the last.
  std::vector<automaton::state> states_;
  std::size_t depth_ = 0;
};

/// Reads a block through, passing over the terms that fail as the one before did, and then leaps
/// to the next block that can hold an accepted term.
void leap_through(term_cursor& terms, const automaton& wanted, accepted_visitor visit,
                  walk_pace pace) {
  trail path{wanted};
  std::string target;
  path.append_least(target);
  bool more = terms.seek(target);
  for (unsigned steps = 1; more; ++steps) {
    if (steps % terms_per_pace == 0)
      pace();
    if (path.follow(terms.term(), terms.shared())) {
      const automaton::state reached = path.state_at(path.depth());
      more = (!wanted.is_accepting(reached) || visit(terms, reached)) && terms.next();
    } else if (!terms.next_in_block(path.depth())) {
      target.clear();
      more = path.append_next(terms.term(), target) && terms.next_block_toward(target);
    }
  }
}

/// Tries only the terms whose marks say that they may end as they must.
void sift_through(term_cursor& terms, const automaton& wanted, const ending_filter& filter,
                  accepted_visitor visit, walk_pace pace) {
  const ordinal_range range = terms_with_prefix(terms, wanted.prefix());
  const std::span<const std::uint16_t> marks = terms.endings().first(range.end);
  unsigned steps = 0;
  for (std::size_t ordinal = filter.find(marks, range.first); ordinal < range.end;
       ordinal = filter.find(marks, ordinal + 1)) {
    if (++steps % terms_per_pace == 0)
      pace();
    terms.seek_ordinal(static_cast<std::uint32_t>(ordinal));
    const automaton::state reached = wanted.run(wanted.start(), terms.term());
    if (wanted.is_accepting(reached) && !visit(terms, reached))
      return;
  }
}

/// What all accepted terms end in, if sifting by that beats leaping. Otherwise empty.
std::string useful_ending(const term_cursor& terms, const automaton& wanted) {
  if (!wanted.is_broad() || wanted.is_prefix())
    return {};
  std::string ending = wanted.ending(ending_filter::longest);
  return ending.size() < ending_filter::shortest || terms.endings().empty() ? "" : ending;
}

/// Moves to the first term above all that begin with `prefix`.
bool seek_past(term_cursor& terms, std::string_view prefix) {
  std::string above{prefix.substr(0, prefix.find_last_not_of('\xFF') + 1)};
  if (above.empty())
    return terms.seek_ordinal(terms.term_count());
  above.back() = static_cast<char>(static_cast<std::uint8_t>(above.back()) + 1);
  return terms.seek(above);
}

/// The size of the shortest first part of the followed text that is accepted.
std::optional<std::size_t> first_acceptance(const trail& path, const automaton& wanted) noexcept {
  for (std::size_t depth = 0; depth <= path.depth(); ++depth)
    if (wanted.is_accepting(path.state_at(depth)))
      return depth;
  return std::nullopt;
}

}  // namespace

ordinal_range terms_with_prefix(term_cursor& terms, std::string_view prefix) {
  if (prefix.empty())
    return {0, terms.term_count()};
  terms.seek(prefix);
  const std::uint32_t first = terms.ordinal();
  seek_past(terms, prefix);
  return {first, terms.ordinal()};
}

void for_each_accepted(term_cursor terms, const automaton& wanted, accepted_visitor visit,
                       walk_pace pace) {
  if (wanted.start() == automaton::dead)
    return;
  if (const std::string ending = useful_ending(terms, wanted); !ending.empty())
    sift_through(terms, wanted, ending_filter{ending}, visit, pace);
  else
    leap_through(terms, wanted, visit, pace);
}

void for_each_accepted_prefix(term_cursor terms, std::string_view lead, const automaton& wanted,
                              absl::FunctionRef<void(std::string_view, ordinal_range)> visit,
                              walk_pace pace) {
  trail path{wanted};
  std::string target{lead};
  path.append_least(target);
  for (bool more = terms.seek(target); more && terms.term().starts_with(lead); pace()) {
    const std::string_view rest = terms.term().substr(lead.size());
    path.follow(rest.substr(0, rest.find('\0')), 0);
    target = lead;
    if (const std::optional<std::size_t> size = first_acceptance(path, wanted)) {
      target += rest.substr(0, *size);
      const std::uint32_t first = terms.ordinal();
      more = terms.next() && (!terms.term().starts_with(target) || seek_past(terms, target));
      visit(std::string_view{target}.substr(lead.size()), {first, terms.ordinal()});
    } else if (path.depth() == rest.size()) {
      more = terms.next();
    } else {
      more = path.append_next(rest, target) && terms.next() &&
             (terms.term() >= target || terms.seek(target));
    }
  }
}

std::uint64_t walk_cost(term_cursor terms, const automaton& wanted) {
  const std::uint64_t candidates = terms_with_prefix(terms, wanted.prefix()).size();
  std::uint64_t cost = candidates * term_cost;
  if (!wanted.is_broad())
    cost = std::min(cost, wanted.state_count() * 4 * seek_cost);
  return seek_cost + cost;
}

std::uint64_t walk_cost(std::uint32_t term_count, const edit_limits& limits) noexcept {
  // Each edit opens about as many branches as the alphabet has letters, at each letter.
  std::uint64_t seeks = 1;
  std::uint64_t candidates = term_count;
  for (std::uint32_t edit = 0; edit < limits.max_edits; ++edit)
    seeks *= 100;
  for (std::uint32_t letter = 0; letter < std::min(limits.prefix_length, 4U); ++letter)
    candidates /= 10;
  return seek_cost + std::min(candidates * term_cost, seeks * seek_cost);
}

void for_each_dictionary(const view& documents, std::string_view field,
                         absl::FunctionRef<void(const field_reader&)> visit) {
  for (const live_segment& each : documents.segments())
    if (const field_reader* reader = each.data().field(field);
        reader != nullptr && reader->docs_with_terms() > 0)
      visit(*reader);
}

std::vector<std::string> accepted_terms(const view& documents, std::string_view field,
                                        const automaton& wanted, std::size_t limit,
                                        walk_pace pace) {
  std::vector<std::string> first;
  if (limit == 0)
    return first;
  for_each_dictionary(documents, field, [&](const field_reader& reader) {
    std::vector<std::string> own;
    const auto keep = [&](const term_cursor& terms, automaton::state /*reached*/) {
      if (first.size() == limit && terms.term() >= first.back())
        return false;
      own.emplace_back(terms.term());
      return own.size() < limit;
    };
    for_each_accepted(reader.terms(), wanted, keep, pace);
    std::vector<std::string> united;
    std::set_union(std::move_iterator{first.begin()}, std::move_iterator{first.end()},
                   std::move_iterator{own.begin()}, std::move_iterator{own.end()},
                   std::back_inserter(united));
    united.resize(std::min(united.size(), limit));
    first = std::move(united);
  });
  return first;
}

}  // namespace troupe

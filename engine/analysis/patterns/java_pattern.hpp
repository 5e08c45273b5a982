#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// A regular expression in Java's syntax. RE2 runs those that it can. ICU runs the others, such as
/// those that look around, within a budget of steps. Immutable; copies share it.
class java_pattern {
public:
  /// `flags` are the names of Java's, joined by `|`. Throws a 400 if either is invalid.
  explicit java_pattern(std::string_view pattern, std::string_view flags = {});

  [[nodiscard]] std::size_t group_count() const noexcept;
  /// Throws a 400 if there is no such group.
  [[nodiscard]] std::size_t group_named(std::string_view name) const;

private:
  friend class pattern_matcher;
  struct engines;

  std::shared_ptr<const engines> engines_;
};

/// Finds a pattern's matches in one text after another. Throws a 400 once they have taken too many
/// steps in all. Use from one thread.
class pattern_matcher {
public:
  /// The budget of steps grows with `total_size`, the bytes of all texts. Only groups below
  /// `groups` are reported, which is quicker.
  pattern_matcher(const java_pattern& pattern, std::size_t total_size, std::size_t groups = 1);
  pattern_matcher(pattern_matcher&& other) noexcept;
  ~pattern_matcher();

  /// Borrows `text`.
  void reset(std::string_view text);
  /// Moves to the next match. False if there is none.
  [[nodiscard]] bool find();
  /// Whether all of the text matches.
  [[nodiscard]] bool matches();

  /// A part of the text, or empty if the group took no part in the match.
  [[nodiscard]] std::string_view group(std::size_t number) const noexcept;
  /// Where a group that took part begins and ends.
  [[nodiscard]] std::size_t start(std::size_t number = 0) const noexcept;
  [[nodiscard]] std::size_t end(std::size_t number = 0) const noexcept;

private:
  struct state;

  std::unique_ptr<state> state_;
};

/// What replaces a match: text in which `$1` and `${name}` stand for groups, and `\` escapes.
class replacement_text {
public:
  /// Throws a 400 if it is invalid, or names a group that `pattern` lacks.
  replacement_text(std::string_view text, const java_pattern& pattern);

  /// For `pattern_matcher`.
  [[nodiscard]] std::size_t groups() const noexcept { return groups_; }
  /// Throws a 400 if `out` would grow far past the size of the text that was matched.
  void append(const pattern_matcher& match, std::size_t text_size, std::string& out) const;

private:
  struct piece {
    std::string literal;
    std::size_t group;
  };

  /// Each is a literal and the group after it.
  std::vector<piece> pieces_;
  std::string ending_;
  std::size_t groups_ = 1;
};

}  // namespace troupe

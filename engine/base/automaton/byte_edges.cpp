#include "engine/base/automaton/byte_edges.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace troupe {
namespace {

using state = letter_automaton::state;
using edge_list = std::span<const letter_automaton::edge>;

constexpr unsigned bits_per_trailer = 6;

/// Some neighbouring bytes, each of which stands for as many letters.
struct byte_run {
  unsigned first;
  unsigned last;
  /// How many more bytes the letter has.
  unsigned trailers;
  /// The letter whose bits are those of `first` and the bytes before it, and then all zero.
  char32_t origin;
  /// Lower letters are spelled with fewer bytes, so it is all the same where these lead.
  char32_t shortest;
};

constexpr byte_run all_bytes{0x00, 0xFF, 0, 0, 0};
constexpr std::array<byte_run, 4> lead_bytes{{{0x00, 0x7F, 0, 0, 0},
                                              {0xC0, 0xDF, 1, 0, 0x80},
                                              {0xE0, 0xEF, 2, 0, 0x800},
                                              {0xF0, 0xF7, 3, 0, 0x1'0000}}};

class speller {
public:
  explicit speller(state letter_states) : countdowns_(letter_states) {
    made_.state_count = letter_states;
  }

  void add_run(state from, edge_list edges, byte_run run) {
    const unsigned shift = bits_per_trailer * run.trailers;
    for (unsigned byte = run.first; byte <= run.last;) {
      const char32_t low = run.origin + ((byte - run.first) << shift);
      while (edges.size() > 1 && edges[1].from <= std::max(low, run.shortest))
        edges = edges.subspan(1);
      const char32_t end = edges.size() > 1 ? edges[1].from : letter_end;
      const unsigned alike = std::min<unsigned>((end - low) >> shift, run.last + 1 - byte);
      if (alike > 0) {
        add_edge(from, countdown(edges[0].to, run.trailers), byte, byte + alike - 1);
        byte += alike;
        continue;
      }
      const state inner = add_state();
      const std::size_t before = made_.edges.size();
      add_run(inner, edges, {0x80, 0xBF, run.trailers - 1, low, run.shortest});
      add_edge(from, made_.edges.size() > before ? inner : letter_automaton::dead, byte, byte);
      ++byte;
    }
  }

  [[nodiscard]] byte_edges finish() && { return std::move(made_); }

private:
  state add_state() { return static_cast<state>(made_.state_count++); }

  void add_edge(state from, state to, unsigned first, unsigned last) {
    if (to != letter_automaton::dead)
      made_.edges.push_back(
          {from, to, static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(last)});
  }

  /// The state from which any `trailers` trailing bytes lead to `to`.
  state countdown(state to, unsigned trailers) {
    if (trailers == 0 || to == letter_automaton::dead)
      return to;
    state& known = countdowns_[to][trailers - 1];
    if (known == letter_automaton::dead) {
      known = add_state();
      add_edge(known, countdown(to, trailers - 1), 0x80, 0xBF);
    }
    return known;
  }

  std::vector<std::array<state, 3>> countdowns_;
  byte_edges made_;
};

}  // namespace

byte_edges spell_out(const letter_automaton& letters, bool letters_are_bytes) {
  speller spelled{letters.state_count()};
  for (state from = letter_automaton::start; from < letters.state_count(); ++from) {
    const edge_list edges = letters.edges(from);
    const bool stays_forever = edges.size() == 1 && edges[0].to == from;
    if (letters_are_bytes || stays_forever) {
      spelled.add_run(from, edges, all_bytes);
      continue;
    }
    for (const byte_run& run : lead_bytes)
      spelled.add_run(from, edges, run);
  }
  return std::move(spelled).finish();
}

}  // namespace troupe

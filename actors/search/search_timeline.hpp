#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "actors/protocol/search.hpp"
#include "actors/runtime/node_context.hpp"

namespace troupe {

/// Keeps the profile of a search. If none is wanted, it does not even read the clock.
class search_timeline {
public:
  /// Borrows its arguments.
  search_timeline(const search_plan& plan, const node_context& node);

  /// Ends the phase before. `name` is a literal.
  void begin_phase(std::string_view name);

  /// For an answer that has just come.
  template <class Answer>
  void note(std::uint32_t slot, std::string_view node_id, Answer answer) {
    if (profile_)
      note({slot, node_.now(), std::chrono::nanoseconds(answer.getRunNanos())}, node_id);
  }
  void note(const shard_timing& timing, std::string_view node_id);
  void note_query(std::uint32_t slot, schema::QueryResult::Reader answer);

  /// Null if none is wanted.
  [[nodiscard]] std::shared_ptr<const search_profile> finish();

private:
  void end_phase();

  const search_plan& plan_;
  const node_context& node_;
  std::shared_ptr<search_profile> profile_;
};

}  // namespace troupe

#include "tests/simulation/run/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace troupe {
namespace {

double seconds(virtual_time moment) {
  return std::chrono::duration<double>{moment}.count();
}

/// Judges the writes and reads of one id.
class id_judge {
public:
  id_judge(const history& whole, std::vector<std::string>& verdicts)
      : whole_(whole), verdicts_(verdicts) {}

  void add(const write_record& write) {
    writes_.push_back(&write);
    if (write.fate == write_fate::acknowledged)
      acknowledged_.insert(
          std::ranges::upper_bound(acknowledged_, write.version, {}, &write_record::version),
          &write);
  }

  void check_writes() {
    for (std::size_t i = 0; i < acknowledged_.size(); ++i) {
      const write_record& write = *acknowledged_[i];
      if (!check_order(write, i) || !check_gaps(write, i))
        return;
      check_predecessor(write, i > 0 ? acknowledged_[i - 1] : nullptr);
    }
  }

  void check_read(const read_record& read) {
    const write_record* const floor = newest_before(read);
    if (read.found && !check_source(read))
      return;
    if (floor == nullptr)
      return;
    const bool is_older =
        read.found ? read.found->place < floor->place || read.found->version < floor->version
                   : !floor->is_delete && !may_be_deleted(read, *floor);
    constexpr std::array kinds{"stale get", "stale search", "lost write"};
    if (is_older)
      report(kinds.at(static_cast<std::size_t>(read.kind)), describe(read), "is older than",
             *floor);
  }

private:
  [[nodiscard]] std::string describe(const write_record& write) const {
    const std::string text =
        fmt::format("{} {} of [{}] at {:.6f}", write.is_delete ? "delete" : "write",
                    &write - whole_.writes.data(), write.id, seconds(write.began));
    if (write.fate != write_fate::acknowledged)
      return text + (write.fate == write_fate::refused ? " (refused)" : " (in doubt)");
    return fmt::format("{} (acknowledged at {:.6f}: version {}, term {}, number {})", text,
                       seconds(write.ended), write.version, write.place.term, write.place.seq_no);
  }

  [[nodiscard]] static std::string describe(const read_record& read) {
    const std::string text = fmt::format("the read of [{}] from {:.6f} to {:.6f}", read.id,
                                         seconds(read.began), seconds(read.ended));
    if (!read.found)
      return text + " (not found)";
    return fmt::format("{} (write {}: version {}, term {}, number {})", text, read.found->token,
                       read.found->version, read.found->place.term, read.found->place.seq_no);
  }

  void report(std::string_view kind, const std::string& subject, std::string_view verb,
              const write_record& other) {
    verdicts_.push_back(fmt::format("{}: {} {} {}", kind, subject, verb, describe(other)));
  }

  bool check_order(const write_record& write, std::size_t rank) {
    for (std::size_t i = 0; i < rank; ++i) {
      const write_record& lower = *acknowledged_[i];
      if (lower.version == write.version || lower.place >= write.place ||
          lower.began > write.ended) {
        report("lost write", describe(write), "cannot come after", lower);
        return false;
      }
    }
    return true;
  }

  /// Each version that nobody was told of needs a write in doubt of its own.
  bool check_gaps(const write_record& write, std::size_t rank) {
    const auto unexplained = write.version - 1 - static_cast<std::int64_t>(rank);
    const auto doubts = std::ranges::count_if(writes_, [&](const write_record* other) {
      return other->fate == write_fate::in_doubt && other->began < write.ended;
    });
    if (unexplained <= doubts)
      return true;
    verdicts_.push_back(
        fmt::format("extra write: {} follows only {} acknowledged writes and {} in doubt",
                    describe(write), rank, doubts));
    return false;
  }

  void check_predecessor(const write_record& write, const write_record* lower) {
    if (lower == nullptr)
      return;
    const bool is_next = lower->version + 1 == write.version;
    if (is_next && write.found_document == lower->is_delete)
      report("lost write", describe(write), "did not find what was left by", *lower);
    if (write.condition &&
        (is_next ? *write.condition != lower->place : *write.condition <= lower->place))
      report("broken condition", describe(write), "came after", *lower);
  }

  bool check_source(const read_record& read) {
    const seen_document& seen = *read.found;
    const write_record& source = whole_.writes.at(seen.token);
    const bool is_as_told = source.fate == write_fate::acknowledged &&
                            source.version == seen.version && source.place == seen.place;
    const bool takes_anothers_place = std::ranges::any_of(acknowledged_, [&](const auto* other) {
      return other != &source && (other->place == seen.place ||
                                  (read.kind == read_kind::last && other->version == seen.version));
    });
    if (source.id != read.id || source.is_delete || source.began > read.ended)
      report("wrong document", describe(read), "cannot come from", source);
    else if (takes_anothers_place)
      report("lost write", describe(read), "has another's place, and comes from", source);
    else if (read.kind == read_kind::last && !is_as_told && source.fate != write_fate::in_doubt)
      report("extra write", describe(read), "differs from", source);
    else
      return true;
    return false;
  }

  [[nodiscard]] const write_record* newest_before(const read_record& read) const {
    const write_record* newest = nullptr;
    for (const write_record* write : acknowledged_)
      if (write->ended <= read.began && (write->is_refreshed || read.kind != read_kind::search))
        newest = write;
    return newest;
  }

  [[nodiscard]] bool may_be_deleted(const read_record& read, const write_record& floor) const {
    return std::ranges::any_of(writes_, [&](const write_record* write) {
      return write->is_delete && write->began < read.ended &&
             (write->fate == write_fate::in_doubt || write->ended > read.began ||
              write->version > floor.version);
    });
  }

  const history& whole_;
  std::vector<std::string>& verdicts_;
  std::vector<const write_record*> writes_;
  /// By version.
  std::vector<const write_record*> acknowledged_;
};

}  // namespace

std::vector<std::string> history::contradictions() const {
  std::vector<std::string> verdicts;
  std::map<std::string_view, id_judge> judges;
  const auto judge_of = [&](std::string_view id) -> id_judge& {
    return judges.try_emplace(id, *this, verdicts).first->second;
  };
  for (const write_record& write : writes)
    judge_of(write.id).add(write);
  for (auto& judge : judges)
    judge.second.check_writes();
  for (const read_record& read : reads)
    judge_of(read.id).check_read(read);
  return verdicts;
}

}  // namespace troupe

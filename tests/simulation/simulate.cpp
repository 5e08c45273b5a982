#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/simulation/run/seeded_run.hpp"

namespace {

constexpr unsigned seconds_for_a_seed = 120;

/// Made beforehand, since a signal handler may do little.
std::string last_words;

void die(int /*signal*/) {
  std::ignore = write(STDOUT_FILENO, last_words.data(), last_words.size());
  _exit(EXIT_FAILURE);
}

std::string how_to_replay(std::uint64_t seed) {
  return fmt::format("  Replay it with: TROUPE_TRACE=1 tests/simulate {} 1\n", seed);
}

bool passes(std::uint64_t seed, troupe::run_tally& tally) {
  last_words = fmt::format("Seed {} crashed or hung.\n{}", seed, how_to_replay(seed));
  alarm(seconds_for_a_seed);
  const troupe::run_report report = troupe::run_seed(seed);
  tally += report.tally;
  if (report.problems.empty())
    return true;
  constexpr std::size_t most_shown = 5;
  const auto first = report.problems.begin();
  fmt::print("Seed {} failed ({}):\n  {}\n{}", seed, report.setting,
             fmt::join(first, first + std::min(report.problems.size(), most_shown), "\n  "),
             how_to_replay(seed));
  std::fflush(stdout);
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  if (argc != 3 || !absl::SimpleAtoi(argv[1], &first) || !absl::SimpleAtoi(argv[2], &count)) {
    fmt::print(stderr, "usage: simulate FIRST COUNT\n");
    return 2;
  }
  for (const int fatal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGALRM})
    std::signal(fatal, die);
  troupe::run_tally tally;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    failed += passes(seed, tally) ? 0 : 1;
  fmt::print(
      "{} seeds from {}: {} failed. {} faults in {} virtual seconds; {} writes acknowledged, {} in "
      "doubt; {} reads checked.\n",
      count, first, failed, tally.faults, tally.time / std::chrono::seconds{1},
      tally.acknowledged_writes, tally.doubtful_writes, tally.reads);
  return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

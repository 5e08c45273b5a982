#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>

namespace troupe {

/// Jobs of one kind never wait in line behind jobs of another.
enum class job_kind : std::uint8_t {
  search,  ///< Queries and fetches. A client is waiting.
  write,   ///< Parsing, ordering and logging writes. A client is waiting.
  sync,    ///< Waiting for the disk: log syncs, commits, opening and removing files.
  build,   ///< Turning buffered documents into a segment.
  merge,   ///< Merging segments.
};

/// Must not throw.
using job = absl::AnyInvocable<void()>;

/// The engine has no threads: it hands its work to this. Any thread may call.
class executor {
public:
  virtual ~executor() = default;

  /// Runs `work` later, never inside this call. Tests run all jobs on one thread, so a job must
  /// not block until another has run.
  virtual void submit(job_kind kind, job work) = 0;

  /// How many jobs of one kind can make progress at once.
  [[nodiscard]] virtual std::size_t parallelism() const noexcept = 0;
};

/// Calls `task(0)` to `task(count - 1)` on this thread and on whatever idle threads join in time.
/// Returns when all have ended, and rethrows the first exception, after which no more begin.
void parallel_for(executor& jobs, job_kind kind, std::size_t count,
                  absl::FunctionRef<void(std::size_t)> task);

}  // namespace troupe

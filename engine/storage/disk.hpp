#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// A new file that grows at its end. Destroying it closes the file without syncing.
class output_file {
public:
  virtual ~output_file() = default;

  /// Hands `bytes` to the operating system, unbuffered.
  virtual void append(std::string_view bytes) = 0;
  /// Makes what was appended survive a power cut. May run beside `append`.
  virtual void sync() = 0;
};

/// A whole file in memory. It stays readable after the file is removed.
class mapped_file {
public:
  virtual ~mapped_file() = default;

  /// Begins at an address that is a multiple of 64.
  [[nodiscard]] virtual std::string_view bytes() const noexcept = 0;
};

/// The one door to the disk, so that a test can cut the power. Any thread may call. A failure
/// throws `errors::io`, naming the path. A change to a directory survives a power cut only once
/// that directory is synced.
class disk {
public:
  virtual ~disk() = default;

  /// Replaces any file at `path`.
  [[nodiscard]] virtual std::unique_ptr<output_file> create(const std::string& path) = 0;
  [[nodiscard]] virtual std::unique_ptr<mapped_file> map(const std::string& path) = 0;
  /// Syncs a closed file or a directory.
  virtual void sync(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Removes a file, or a directory with all that it holds, if it exists.
  virtual void remove(const std::string& path) = 0;
  /// Makes one directory, unless it exists.
  virtual void create_directory(const std::string& path) = 0;
  [[nodiscard]] virtual bool exists(const std::string& path) = 0;
  /// The names in a directory, sorted.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& path) = 0;
};

/// The machine's file system.
[[nodiscard]] disk& local_disk();

/// The directory to sync after a change to `path`.
[[nodiscard]] std::string parent_directory(const std::string& path);

}  // namespace troupe

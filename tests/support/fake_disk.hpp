#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/disk.hpp"

namespace troupe {

/// A disk in memory that knows what has been synced. Its root, `/` or `.`, always exists.
class fake_disk final : public disk {
public:
  using path_filter = std::function<bool(const std::string& path)>;

  fake_disk();

  [[nodiscard]] std::unique_ptr<output_file> create(const std::string& path) override;
  [[nodiscard]] std::unique_ptr<mapped_file> map(const std::string& path) override;
  void sync(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void create_directory(const std::string& path) override;
  [[nodiscard]] bool exists(const std::string& path) override;
  [[nodiscard]] std::vector<std::string> list(const std::string& path) override;

  /// How many I/O calls have been made, those on files included.
  [[nodiscard]] std::uint64_t calls() const;
  /// How many files are open or mapped.
  [[nodiscard]] long files_in_use() const noexcept { return users_.use_count() - 1; }
  /// Whether a call has been refused since `cut_power_after`.
  [[nodiscard]] bool has_lost_power() const;
  /// Lets `count` more calls through. Every later one throws, until a restart.
  void cut_power_after(std::uint64_t count);
  /// Lets `count` more calls through, and fails only the next. A failed append writes a part.
  void fail_after(std::uint64_t count);
  /// Undoes those two.
  void cancel_faults();
  /// Makes syncs of the files and directories that `which` accepts do nothing. It may call back.
  void ignore_syncs(path_filter which);

  /// Comes back from a power cut with only what was synced. Open files are dead.
  void restart();
  /// Comes back with part of the rest too: some directory changes, and torn or holed file tails.
  void restart(std::uint64_t seed);
  /// Comes back as after `kill -9`: nothing is lost, and nothing more is synced.
  void restart_process();

  /// These two do not count as I/O calls. What is overwritten counts as synced.
  [[nodiscard]] std::string contents(const std::string& path) const;
  void overwrite(const std::string& path, std::string bytes);

private:
  struct node;
  class open_file;

  /// Counts a call, and throws if it is to fail.
  void begin_call(const std::string& path);
  void power_on();
  [[nodiscard]] std::shared_ptr<node> find(std::string_view path) const;
  [[nodiscard]] node& existing(const std::string& path) const;
  [[nodiscard]] node& directory_of(const std::string& path) const;
  void sync(node& target, const std::string& path) const;

  mutable std::recursive_mutex mutex_;
  std::shared_ptr<node> root_;
  /// Each open or mapped file holds a copy.
  std::shared_ptr<const void> users_ = std::make_shared<char>();
  std::uint64_t calls_ = 0;
  std::uint64_t boots_ = 0;
  std::optional<std::uint64_t> cut_at_;
  std::optional<std::uint64_t> fail_at_;
  path_filter ignored_syncs_;
};

}  // namespace troupe

#include "tests/support/fake_disk.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <random>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/base/split.hpp"

namespace troupe {
namespace {

std::string base_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

class copied_file final : public mapped_file {
public:
  copied_file(std::string_view bytes, std::shared_ptr<const void> use)
      : lines_(bytes.size() / sizeof(line) + 1), size_(bytes.size()), use_(std::move(use)) {
    std::memcpy(lines_.data(), bytes.data(), size_);
  }

  [[nodiscard]] std::string_view bytes() const noexcept override {
    return {reinterpret_cast<const char*>(lines_.data()), size_};
  }

private:
  struct alignas(64) line {
    std::array<char, 64> bytes;
  };

  std::vector<line> lines_;
  std::size_t size_;
  std::shared_ptr<const void> use_;
};

}  // namespace

/// A file or a directory.
struct fake_disk::node {
  using entry_map = std::map<std::string, std::shared_ptr<node>, std::less<>>;
  /// Entries that change together or not at all. A null one is removed.
  using change = entry_map;

  explicit node(bool is_directory) : is_directory(is_directory) {}

  static void apply(const change& changed, entry_map& to) {
    for (const auto& [name, child] : changed) {
      if (child)
        to[name] = child;
      else
        to.erase(name);
    }
  }

  void make(change changed) {
    apply(changed, entries);
    unsynced_changes.push_back(std::move(changed));
  }

  void sync() {
    synced_size = bytes.size();
    synced_entries = entries;
    unsynced_changes.clear();
  }

  /// Without `luck`, nothing that was not synced survives.
  void lose_power(std::mt19937_64* luck) {
    entries = synced_entries;
    for (const change& changed : unsynced_changes)
      if (luck != nullptr && (*luck)() % 2 == 0)
        apply(changed, entries);
    if (luck != nullptr)
      tear_tail(*luck);
    else
      bytes.resize(synced_size);
    sync();
    for (const auto& entry : entries)
      entry.second->lose_power(luck);
  }

  void tear_tail(std::mt19937_64& luck) {
    const auto from = [&](std::size_t start) {
      return start + luck() % (bytes.size() - start + 1);
    };
    if (luck() % 2 == 0)
      bytes.resize(from(synced_size));
    if (luck() % 2 == 0) {  // Pages reach the disk in any order.
      const std::size_t hole = from(synced_size);
      std::fill_n(bytes.data() + hole, from(hole) - hole, '\0');
    }
  }

  bool is_directory;
  std::string bytes;
  std::size_t synced_size = 0;
  entry_map entries;
  entry_map synced_entries;
  std::vector<change> unsynced_changes;
};

class fake_disk::open_file final : public output_file {
public:
  open_file(fake_disk& owner, std::shared_ptr<node> file, std::string path)
      : owner_(owner), file_(std::move(file)), path_(std::move(path)), boot_(owner.boots_) {}

  void append(std::string_view bytes) override {
    const std::lock_guard lock{owner_.mutex_};
    check_alive();
    if (owner_.fail_at_ == owner_.calls_)
      file_->bytes += bytes.substr(0, bytes.size() / 2);
    owner_.begin_call(path_);
    file_->bytes += bytes;
  }

  void sync() override {
    const std::lock_guard lock{owner_.mutex_};
    check_alive();
    owner_.begin_call(path_);
    owner_.sync(*file_, path_);
  }

private:
  void check_alive() const {
    if (boot_ != owner_.boots_)
      throw error{errors::io, "[{}] was opened before the restart", path_};
  }

  fake_disk& owner_;
  std::shared_ptr<node> file_;
  std::string path_;
  std::uint64_t boot_;
  std::shared_ptr<const void> use_ = owner_.users_;
};

fake_disk::fake_disk() : root_(std::make_shared<node>(true)) {}

std::unique_ptr<output_file> fake_disk::create(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  auto file = std::make_shared<node>(false);
  directory_of(path).make({{base_name(path), file}});
  return std::make_unique<open_file>(*this, std::move(file), path);
}

std::unique_ptr<mapped_file> fake_disk::map(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  return std::make_unique<copied_file>(existing(path).bytes, users_);
}

void fake_disk::sync(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  sync(existing(path), path);
}

void fake_disk::rename(const std::string& from, const std::string& to) {
  const std::lock_guard lock{mutex_};
  begin_call(from);
  const std::shared_ptr<node> moved = find(from);
  if (!moved)
    throw error{errors::io, "cannot rename [{}]: No such file or directory", from};
  node& source = directory_of(from);
  node& target = directory_of(to);
  if (&source == &target) {
    source.make({{base_name(to), moved}, {base_name(from), nullptr}});
  } else {
    source.make({{base_name(from), nullptr}});
    target.make({{base_name(to), moved}});
  }
}

void fake_disk::remove(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  if (find(path))
    directory_of(path).make({{base_name(path), nullptr}});
}

void fake_disk::create_directory(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  if (!find(path))
    directory_of(path).make({{base_name(path), std::make_shared<node>(true)}});
}

bool fake_disk::exists(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  return find(path) != nullptr;
}

std::vector<std::string> fake_disk::list(const std::string& path) {
  const std::lock_guard lock{mutex_};
  begin_call(path);
  std::vector<std::string> names;
  for (const auto& entry : existing(path).entries)
    names.push_back(entry.first);
  return names;
}

std::uint64_t fake_disk::calls() const {
  const std::lock_guard lock{mutex_};
  return calls_;
}

bool fake_disk::has_lost_power() const {
  const std::lock_guard lock{mutex_};
  return cut_at_ && calls_ > *cut_at_;
}

void fake_disk::cut_power_after(std::uint64_t count) {
  const std::lock_guard lock{mutex_};
  cut_at_ = calls_ + count;
}

void fake_disk::fail_after(std::uint64_t count) {
  const std::lock_guard lock{mutex_};
  fail_at_ = calls_ + count;
}

void fake_disk::cancel_faults() {
  const std::lock_guard lock{mutex_};
  cut_at_.reset();
  fail_at_.reset();
}

void fake_disk::ignore_syncs(path_filter which) {
  const std::lock_guard lock{mutex_};
  ignored_syncs_ = std::move(which);
}

void fake_disk::restart() {
  const std::lock_guard lock{mutex_};
  root_->lose_power(nullptr);
  power_on();
}

void fake_disk::restart(std::uint64_t seed) {
  const std::lock_guard lock{mutex_};
  std::mt19937_64 luck{seed};
  root_->lose_power(&luck);
  power_on();
}

void fake_disk::restart_process() {
  const std::lock_guard lock{mutex_};
  power_on();
}

std::string fake_disk::contents(const std::string& path) const {
  const std::lock_guard lock{mutex_};
  return existing(path).bytes;
}

void fake_disk::overwrite(const std::string& path, std::string bytes) {
  const std::lock_guard lock{mutex_};
  node& file = existing(path);
  file.bytes = std::move(bytes);
  file.sync();
}

void fake_disk::begin_call(const std::string& path) {
  const std::uint64_t call = calls_++;
  if (cut_at_ && call >= *cut_at_)
    throw error{errors::io, "cannot reach [{}]: the power is off", path};
  if (call == fail_at_)
    throw error{errors::io, "cannot reach [{}]: Input/output error", path};
}

void fake_disk::power_on() {
  ++boots_;
  cancel_faults();
}

std::shared_ptr<fake_disk::node> fake_disk::find(std::string_view path) const {
  std::shared_ptr<node> found = root_;
  while (found && !path.empty()) {
    const std::string_view name = take_until('/', path);
    if (name.empty() || name == ".")
      continue;
    const auto entry = found->entries.find(name);
    found = entry == found->entries.end() ? nullptr : entry->second;
  }
  return found;
}

fake_disk::node& fake_disk::existing(const std::string& path) const {
  if (const std::shared_ptr<node> found = find(path))
    return *found;
  throw error{errors::io, "cannot open [{}]: No such file or directory", path};
}

fake_disk::node& fake_disk::directory_of(const std::string& path) const {
  node& directory = existing(parent_directory(path));
  if (!directory.is_directory)
    throw error{errors::io, "cannot open [{}]: Not a directory", path};
  return directory;
}

void fake_disk::sync(node& target, const std::string& path) const {
  if (!ignored_syncs_ || !ignored_syncs_(path))
    target.sync();
}

}  // namespace troupe

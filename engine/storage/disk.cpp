#include "engine/storage/disk.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "engine/base/error.hpp"
#include "engine/storage/mapping_registry.hpp"

namespace troupe {
namespace {

void check(std::error_code failure, std::string_view action, const std::string& path) {
  if (failure)
    throw error{errors::io, "cannot {} [{}]: {}", action, path, failure.message()};
}

/// For system calls, which leave the cause in `errno`.
void check(bool succeeded, std::string_view action, const std::string& path) {
  if (!succeeded)
    check({errno, std::generic_category()}, action, path);
}

class descriptor {
public:
  descriptor(const std::string& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, 0644)) {
    check(number_ >= 0, "open", path);
  }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { ::close(number_); }

  [[nodiscard]] int number() const noexcept { return number_; }

private:
  int number_;
};

class local_output_file final : public output_file {
public:
  explicit local_output_file(const std::string& path)
      : file_(path, O_WRONLY | O_CREAT | O_EXCL), path_(path) {}

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file_.number(), bytes.data(), bytes.size());
      check(written >= 0 || errno == EINTR, "write", path_);
      bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
  }

  void sync() override { check(::fdatasync(file_.number()) == 0, "sync", path_); }

private:
  descriptor file_;
  std::string path_;
};

struct unmapper {
  void operator()(char* address) const noexcept { ::munmap(address, size); }

  std::size_t size;
};

using mapped_memory = std::unique_ptr<char, unmapper>;

mapped_memory map_whole_file(const std::string& path) {
  const descriptor file{path, O_RDONLY};
  struct stat status {};
  check(::fstat(file.number(), &status) == 0, "measure", path);
  const auto size = static_cast<std::size_t>(status.st_size);
  void* address =
      size == 0 ? nullptr : ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0);
  check(address != MAP_FAILED, "map", path);
  return {static_cast<char*>(address), unmapper{size}};
}

class local_mapped_file final : public mapped_file {
public:
  explicit local_mapped_file(const std::string& path)
      : memory_(map_whole_file(path)),
        registration_({memory_.get(), memory_.get_deleter().size}, path) {}

  [[nodiscard]] std::string_view bytes() const noexcept override {
    return {memory_.get(), memory_.get_deleter().size};
  }

private:
  mapped_memory memory_;
  registered_mapping registration_;
};

class file_system final : public disk {
public:
  std::unique_ptr<output_file> create(const std::string& path) override {
    // Truncating instead would pull the bytes from under any mapping of the old file.
    check(::unlink(path.c_str()) == 0 || errno == ENOENT, "replace", path);
    return std::make_unique<local_output_file>(path);
  }

  std::unique_ptr<mapped_file> map(const std::string& path) override {
    return std::make_unique<local_mapped_file>(path);
  }

  void sync(const std::string& path) override {
    const descriptor file{path, O_RDONLY};
    check(::fsync(file.number()) == 0, "sync", path);
  }

  void rename(const std::string& from, const std::string& to) override {
    check(::rename(from.c_str(), to.c_str()) == 0, "rename", from);
  }

  void remove(const std::string& path) override {
    std::error_code failure;
    std::filesystem::remove_all(path, failure);
    check(failure, "remove", path);
  }

  void create_directory(const std::string& path) override {
    std::error_code failure;
    std::filesystem::create_directory(path, failure);
    check(failure, "create directory", path);
  }

  bool exists(const std::string& path) override {
    std::error_code failure;
    const bool found = std::filesystem::exists(path, failure);
    check(failure, "look for", path);
    return found;
  }

  std::vector<std::string> list(const std::string& path) override {
    std::vector<std::string> names;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry{path, failure}, end; entry != end;
         entry.increment(failure))
      names.push_back(entry->path().filename());
    check(failure, "list", path);
    std::sort(names.begin(), names.end());
    return names;
  }
};

}  // namespace

disk& local_disk() {
  static file_system instance;
  return instance;
}

std::string parent_directory(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

}  // namespace troupe

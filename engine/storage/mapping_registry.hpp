#pragma once

#include <string>
#include <string_view>

namespace troupe {

/// Records, for as long as it lives, which file a range of memory maps.
class registered_mapping {
public:
  registered_mapping(std::string_view bytes, std::string path);
  registered_mapping(const registered_mapping&) = delete;
  registered_mapping& operator=(const registered_mapping&) = delete;
  ~registered_mapping();

  /// The file mapped at `address`, or null. Safe to call from a signal handler.
  [[nodiscard]] static const char* path_at(const void* address) noexcept;

  struct slot;

private:
  std::string path_;
  slot* slot_;
};

/// Makes an I/O error under a mapping (SIGBUS) end the process with a message that names the file.
void exit_on_unreadable_mapping();

}  // namespace troupe

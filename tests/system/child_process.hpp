#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

using arguments = std::vector<std::string>;

/// Asks again and again, and gives up after a time that only a fault can use up.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

/// A program that a test runs. It is killed when it is dropped, or when the thread that started it
/// ends.
class child_process {
public:
  explicit child_process(const arguments& command);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  /// All that it has printed so far.
  [[nodiscard]] std::string output() const;
  /// False if it ends, or takes too long, before it prints `text`.
  [[nodiscard]] bool await_output(std::string_view text) const;
  [[nodiscard]] bool has_ended() const;

  void signal(int number) const;
  /// Sends a signal and waits for the end. Returns the exit status, or -1 if a signal killed it.
  int end(int number);

private:
  int output_file_;
  pid_t process_ = 0;
};

}  // namespace troupe

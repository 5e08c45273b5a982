#include "tests/system/child_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

namespace troupe {

bool eventually(const std::function<bool()>& holds) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  for (auto pause = 1ms; !holds(); pause = std::min(pause + 1ms, 20ms)) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

child_process::child_process(const arguments& command)
    : output_file_(::memfd_create("output", MFD_CLOEXEC)) {
  std::vector<char*> words;
  for (const std::string& word : command)
    words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  if (::fcntl(output_file_, F_SETFL, O_APPEND) != 0 || (process_ = ::fork()) < 0)
    throw std::runtime_error{"cannot start a process"};
  if (process_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves nothing behind.
    ::dup2(output_file_, STDOUT_FILENO);
    ::dup2(output_file_, STDERR_FILENO);
    ::execvp(words.front(), words.data());
    std::_Exit(127);
  }
}

child_process::~child_process() {
  if (process_ != 0)
    end(SIGKILL);
  ::close(output_file_);
}

std::string child_process::output() const {
  struct stat status {};
  ::fstat(output_file_, &status);
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  text.resize(std::max<ssize_t>(::pread(output_file_, text.data(), text.size(), 0), 0));
  return text;
}

bool child_process::await_output(std::string_view text) const {
  const auto has_printed = [&] { return output().find(text) != std::string::npos; };
  return eventually([&] { return has_printed() || has_ended(); }) && has_printed();
}

bool child_process::has_ended() const {
  siginfo_t news{};
  return process_ == 0 ||
         (::waitid(P_PID, process_, &news, WEXITED | WNOHANG | WNOWAIT) == 0 && news.si_pid != 0);
}

void child_process::signal(int number) const {
  if (process_ != 0)
    ::kill(process_, number);
}

int child_process::end(int number) {
  if (process_ == 0)
    throw std::logic_error{"the process has been ended already"};
  signal(number);
  if (!eventually([this] { return has_ended(); }))
    signal(SIGKILL);
  int status = 0;
  ::waitpid(std::exchange(process_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace troupe

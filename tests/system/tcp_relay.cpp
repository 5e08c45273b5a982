#include "tests/system/tcp_relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

namespace troupe {
namespace {

constexpr std::size_t first_bytes_kept = 1024;

void pass_on(std::string& waiting, int socket) {
  if (waiting.empty())
    return;
  const ssize_t sent = ::send(socket, waiting.data(), waiting.size(), MSG_NOSIGNAL);
  if (sent >= 0)
    waiting.erase(0, static_cast<std::size_t>(sent));
  else if (errno != EAGAIN)
    waiting.clear();
}

/// False at the end of the stream.
bool read_available(int socket, std::string& out) {
  errno = 0;
  return read_more(socket, out) || errno == EAGAIN;
}

}  // namespace

tcp_relay::tcp_relay(const reserved_port& target) : target_(target.number()) {
  ::listen(port_.descriptor(), SOMAXCONN);
  thread_ = std::thread{[this] { run(); }};
}

tcp_relay::~tcp_relay() {
  is_stopping_ = true;
  thread_.join();
  for (const passage& each : passages_) {
    ::close(each.dialler.socket);
    ::close(each.target.socket);
  }
}

void tcp_relay::hold(std::string mark) {
  const std::lock_guard lock{mutex_};
  held_mark_ = std::move(mark);
}

void tcp_relay::release() {
  const std::lock_guard lock{mutex_};
  held_mark_.reset();
}

bool tcp_relay::is_held(const passage& each) {
  const std::lock_guard lock{mutex_};
  return held_mark_ && each.first_bytes.find(*held_mark_) != std::string::npos;
}

void tcp_relay::run() {
  while (!is_stopping_) {
    std::vector<pollfd> watched{{port_.descriptor(), POLLIN, 0}};
    for (const passage& each : passages_) {
      for (const side* end : {&each.dialler, &each.target})
        watched.push_back({end->has_ended ? -1 : end->socket, POLLIN, 0});
    }
    ::poll(watched.data(), watched.size(), 10);
    if (watched.front().revents != 0)
      accept_one();
    passages_.remove_if([this](passage& each) { return !serve(each); });
  }
}

void tcp_relay::accept_one() {
  const int dialler = ::accept4(port_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  const int target = connect_to(target_);
  ::fcntl(target, F_SETFL, O_NONBLOCK);
  passages_.push_back({{dialler, {}, dialler < 0}, {target, {}, target < 0}, {}});
}

bool tcp_relay::serve(passage& each) {
  const std::size_t known = each.dialler.waiting.size();
  for (side* end : {&each.dialler, &each.target})
    end->has_ended = end->has_ended || !read_available(end->socket, end->waiting);
  each.first_bytes.append(each.dialler.waiting, known, first_bytes_kept - each.first_bytes.size());
  if (is_held(each))
    return true;

  pass_on(each.dialler.waiting, each.target.socket);
  pass_on(each.target.waiting, each.dialler.socket);
  const auto is_spent = [](const side& end) { return end.has_ended && end.waiting.empty(); };
  if (!is_spent(each.dialler) && !is_spent(each.target))
    return true;
  ::close(each.dialler.socket);
  ::close(each.target.socket);
  return false;
}

}  // namespace troupe

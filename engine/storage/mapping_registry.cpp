#include "engine/storage/mapping_registry.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace troupe {

/// Slots are reused but never freed, so a signal handler can walk them without a lock.
struct registered_mapping::slot {
  std::atomic<std::uintptr_t> begin{0};
  std::atomic<std::uintptr_t> end{0};
  std::atomic<const char*> path{nullptr};
  slot* next = nullptr;
  slot* next_free = nullptr;
};

namespace {

using slot = registered_mapping::slot;

std::atomic<slot*> all_slots{nullptr};
std::mutex slots_mutex;
slot* free_slots = nullptr;

slot* take_slot() {
  const std::lock_guard lock{slots_mutex};
  if (free_slots != nullptr)
    return std::exchange(free_slots, free_slots->next_free);
  auto* added = new slot;
  added->next = all_slots;
  all_slots = added;
  return added;
}

void print(std::string_view text) noexcept {
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
}

void on_bus_error(int signal, siginfo_t* fault, void* /*context*/) {
  if (const char* path = registered_mapping::path_at(fault->si_addr)) {
    print("troupe: stopping, because the disk could not read file [");
    print(path);
    print("]\n");
    std::_Exit(EXIT_FAILURE);
  }
  std::raise(signal);  // SA_RESETHAND has restored the default action.
}

}  // namespace

registered_mapping::registered_mapping(std::string_view bytes, std::string path)
    : path_(std::move(path)), slot_(take_slot()) {
  const auto begin = reinterpret_cast<std::uintptr_t>(bytes.data());
  slot_->path = path_.c_str();
  slot_->begin = begin;
  slot_->end = begin + bytes.size();
}

registered_mapping::~registered_mapping() {
  slot_->end = 0;
  const std::lock_guard lock{slots_mutex};
  slot_->next_free = std::exchange(free_slots, slot_);
}

const char* registered_mapping::path_at(const void* address) noexcept {
  const auto sought = reinterpret_cast<std::uintptr_t>(address);
  for (const slot* candidate = all_slots; candidate != nullptr; candidate = candidate->next)
    if (sought < candidate->end && sought >= candidate->begin)
      return candidate->path;
  return nullptr;
}

void exit_on_unreadable_mapping() {
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace troupe

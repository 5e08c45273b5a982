#include "actors/cli/serve.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <random>
#include <system_error>

#include "actors/cli/node.hpp"
#include "actors/gateway/http_server.hpp"
#include "actors/runtime/log.hpp"
#include "actors/runtime/network/basp_session.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/runtime/thread_pools.hpp"
#include "engine/storage/mapping_registry.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

/// How long requests in flight get to finish before their shards close.
constexpr std::chrono::seconds request_patience{10};

void create_durably(const fs::path& folder) {
  if (fs::exists(folder))
    return;
  create_durably(folder.parent_path());
  local_disk().create_directory(folder);
  local_disk().sync(folder.parent_path());
}

/// Returns the folder's full path. The lock ends with the process, however that ends.
std::string claim_data_folder(const std::string& path) {
  const fs::path folder = (fs::absolute(path) / "").lexically_normal().parent_path();
  create_durably(folder);
  const int lock = open((folder / "node.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
    return folder;
  const std::string why =
      errno == EWOULDBLOCK ? "another node is using it" : std::generic_category().message(errno);
  throw error(errors::io, "cannot lock the data folder [{}]: {}", folder.string(), why);
}

void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Call it before any thread starts, so that they all leave these signals to `sigwait`.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

std::int64_t wall_millis() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

std::uint64_t random_bits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device(), device(), device()};
    return std::mt19937_64{seed};
  }();
  return generator();
}

std::future<outcome<done>> begin(node& running, void (node::*step)(callback<done>)) {
  std::promise<outcome<done>> promise;
  auto future = promise.get_future();
  (running.*step)([promise = std::move(promise)](outcome<done> result) mutable {
    promise.set_value(std::move(result));
  });
  return future;
}

void exit_on_failure(const outcome<done>& result, std::string_view what) {
  if (result.ok())
    return;
  log_error(fmt::format("cannot {}: {}", what, result.failure().reason()));
  std::quick_exit(EXIT_FAILURE);
}

/// A start may wait long for etcd. To leave in the middle of it is as safe as a crash.
void start_unless_signalled(node& running, const sigset_t& stop_signals) {
  auto started = begin(running, &node::start);
  while (started.wait_for(std::chrono::milliseconds{50}) != std::future_status::ready) {
    if (const timespec at_once{}; sigtimedwait(&stop_signals, nullptr, &at_once) > 0) {
      log_info("stopped before it had started");
      std::quick_exit(EXIT_SUCCESS);
    }
  }
  exit_on_failure(started.get(), "start");
}

[[noreturn]] void run_node(const serve_options& options) {
  const sigset_t stop_signals = block_stop_signals();
  const std::string data_path = claim_data_folder(options.data_path);
  thread_pools pools{usable_cores()};
  caf::actor_system_config config;
  use_event_loops(config, pools.parallelism());
  use_remoting(config);
  add_node_messages(config);
  caf::actor_system system{config};
  http_server server{system, options.port};
  etcd_options etcd = options.etcd;
  etcd.cluster_name = options.identity.cluster_name;
  const real_outlets outlets{system, options.network, etcd};

  node_identity identity = options.identity;
  identity.http_address = fmt::format("127.0.0.1:{}", server.port());
  node running{{system, pools, local_disk(), data_path, wall_millis, random_bits},
               identity,
               {outlets.shared_store.get(), outlets.members.get(), outlets.to_remotes.get(),
                outlets.from_remotes.get()}};
  if (outlets.members)
    log_info(fmt::format("the cluster's nodes reach this one at {}", outlets.members->address()));
  if (outlets.from_remotes)
    log_info(fmt::format("other clusters reach this node at {}", outlets.from_remotes->address()));
  start_unless_signalled(running, stop_signals);
  server.start(running.api());
  log_info(fmt::format("serving [{}] on http://{}", data_path, identity.http_address));

  int received = 0;
  sigwait(&stop_signals, &received);
  log_info("stopping");
  server.drain(request_patience);
  exit_on_failure(begin(running, &node::stop).get(), "stop cleanly");
  server.drain(std::chrono::seconds{1});  // For the errors of requests that were still waiting.
  log_info("stopped");
  // All that must last is on disk. Unwinding would only wait for searches that nobody will read.
  std::quick_exit(EXIT_SUCCESS);
}

}  // namespace

int serve(const serve_options& options) {
  // A closed log pipe, or a file at its size limit, should fail one write and not the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  raise_descriptor_limit();
  exit_on_unreadable_mapping();
  try {
    run_node(options);
  } catch (const std::exception& failure) {
    log_error(failure.what());
    return EXIT_FAILURE;
  }
}

}  // namespace troupe

#pragma once

#include <cstddef>

namespace boost::asio {
class io_context;
}

namespace caf {
class actor_system;
class actor_system_config;
class execution_unit;
}  // namespace caf

// Actors run on the Asio loops that serve HTTP, one loop to a thread. An actor that is woken on a
// loop runs there next, before the loop looks at its sockets again, so a request that needs no
// pool is read, answered and written by one thread.
namespace troupe {

/// Makes an actor system that is built from `config` use the loops.
void use_event_loops(caf::actor_system_config& config, std::size_t count);

/// The loops of such a system, in turn. Close every socket on them before the system ends.
[[nodiscard]] boost::asio::io_context& next_event_loop(caf::actor_system& system);

/// The calling thread's loop, or null. Any thread may wake an actor on it.
[[nodiscard]] caf::execution_unit* current_loop() noexcept;

/// The place of the calling thread's loop among the loops, or 0 if it has none.
[[nodiscard]] std::size_t current_loop_number() noexcept;

/// On a loop, outside any actor: runs the woken actors now instead of after this Asio handler.
void run_woken_actors();

}  // namespace troupe

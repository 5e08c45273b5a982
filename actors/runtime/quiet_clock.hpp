#pragma once

#include <caf/actor_clock.hpp>
#include <caf/message_id.hpp>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/base/executor.hpp"

namespace troupe {

/// CAF's clock wakes its thread for every timeout that is set and every actor that exits, which
/// costs more than a small search. This one wakes it only for a deadline earlier than its next.
class quiet_clock final : public caf::actor_clock {
public:
  quiet_clock();
  ~quiet_clock() override;

  /// Drops what is pending, and whatever is set later.
  void stop();

  void set_ordinary_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                            std::uint64_t id) override;
  void set_multi_timeout(time_point due, caf::abstract_actor* self, caf::atom_value type,
                         std::uint64_t id) override;
  void set_request_timeout(time_point due, caf::abstract_actor* self, caf::message_id id) override;
  void schedule_message(time_point due, caf::strong_actor_ptr receiver,
                        caf::mailbox_element_ptr content) override;
  void schedule_message(time_point due, caf::group target, caf::strong_actor_ptr sender,
                        caf::message content) override;
  // Actors ignore a timeout that no longer matters, and CAF never calls these two.
  void cancel_ordinary_timeout(caf::abstract_actor* /*self*/, caf::atom_value /*type*/) override {}
  void cancel_request_timeout(caf::abstract_actor* /*self*/, caf::message_id /*id*/) override {}
  void cancel_timeouts(caf::abstract_actor* self) override;
  void cancel_all() override;

private:
  using alarm_id = std::pair<caf::actor_id, std::uint64_t>;
  struct alarm {
    alarm_id id;
    job ring;
  };
  using schedule = std::multimap<time_point, alarm>;

  void add(time_point due, caf::actor_id owner, job ring);
  void run();

  std::mutex mutex_;
  std::condition_variable wake_;
  schedule alarms_;
  std::map<alarm_id, schedule::iterator> by_owner_;
  time_point next_wake_;
  std::uint64_t added_ = 0;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace troupe

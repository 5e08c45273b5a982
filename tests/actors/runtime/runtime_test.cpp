#include <boost/test/unit_test.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/binary_serializer.hpp>
#include <future>
#include <latch>
#include <stdexcept>

#include "actors/runtime/actor.hpp"
#include "actors/runtime/scheduler.hpp"
#include "actors/runtime/thread_pools.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

using shard_id = wire<schema::ShardId>;
using number_actor = caf::typed_actor<caf::replies_to<int>::with<int>>;
using handler = std::function<void(number_actor::pointer, int, const reply<int>&)>;

number_actor spawn_with(caf::actor_system& system, handler handle) {
  return system.spawn([handle](number_actor::pointer self) -> number_actor::behavior_type {
    prepare_actor(self);
    return {on_request<int, int>(self, std::bind_front(handle, self))};
  });
}

struct fixture : stepped_system {
  outcome<int> call(const number_actor& actor, int number) {
    return complete<int>([&](auto next) { ask(actor, number, next); });
  }
};

shard_id make_id(const std::string& uuid) {
  message_builder<schema::ShardId> builder{8};  // So small that it takes several segments.
  builder->setIndexUuid(uuid);
  builder->setNumber(7);
  return std::move(builder).finish();
}

std::vector<char> serialised(shard_id value) {
  std::vector<char> bytes;
  caf::binary_serializer out{nullptr, bytes};
  BOOST_REQUIRE(!out(value));
  return bytes;
}

BOOST_AUTO_TEST_SUITE(messages)

BOOST_AUTO_TEST_CASE(a_wire_value_is_shared_within_a_node) {
  const shard_id sent = make_id("abc");
  const caf::message packed = caf::make_message(sent);
  BOOST_TEST(packed.get_as<shard_id>(0).owner() == sent.owner());
}

BOOST_AUTO_TEST_CASE(a_wire_value_survives_serialisation_and_can_be_read_without_limit) {
  const std::string uuid(1 << 20, 'u');
  const auto bytes = serialised(make_id(uuid));
  caf::binary_deserializer in{nullptr, bytes};
  shard_id received;
  BOOST_REQUIRE(!in(received));
  BOOST_TEST(received->getNumber() == 7U);
  for (int read = 0; read < 100; ++read)
    BOOST_REQUIRE(as_view(received->getIndexUuid()) == uuid);
}

BOOST_AUTO_TEST_CASE(a_wire_value_that_is_cut_short_or_points_outside_itself_is_refused) {
  const auto whole = serialised(make_id("abc"));
  auto stray = whole;
  stray[sizeof(std::uint64_t) + 2] = 0x7f;  // The root pointer's offset.
  for (const auto& bytes : {std::vector<char>{whole.begin(), whole.end() - 1}, stray}) {
    caf::binary_deserializer in{nullptr, bytes};
    shard_id received;
    BOOST_TEST(static_cast<bool>(in(received)));
  }
}

BOOST_AUTO_TEST_CASE(an_error_keeps_its_status_details_and_cause_through_caf) {
  const error back = from_caf_error(to_caf_error(
      error{errors::index_not_found, "gone"}.with("index", "a").caused_by({errors::io, "why"})));
  BOOST_TEST(back.is(errors::index_not_found));
  BOOST_TEST(back.status() == 404);
  BOOST_TEST(back.details().at(0).second == "a");
  BOOST_TEST(back.cause()->reason() == "why");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(actors, fixture)

BOOST_AUTO_TEST_CASE(an_exception_becomes_the_answer_and_the_actor_lives) {
  const auto actor = spawn_with(system, [](auto /*self*/, int number, const reply<int>& out) {
    if (number == 0)
      throw std::runtime_error{"zero"};
    out.deliver(10 / number);
  });
  BOOST_TEST(call(actor, 0).failure().reason() == "zero");
  BOOST_TEST(call(actor, 5).value() == 2);
}

BOOST_AUTO_TEST_CASE(a_dropped_reply_and_a_stopped_actor_both_answer_with_an_error) {
  const auto actor = spawn_with(
      system, [](auto self, int /*number*/, const reply<int>& /*out*/) { self->quit(); });
  BOOST_TEST(call(actor, 1).failure().is(errors::unanswered));
  BOOST_TEST(call(actor, 1).failure().is(errors::unanswered));
}

BOOST_AUTO_TEST_CASE(an_actor_continues_after_a_job_with_its_result_or_its_failure) {
  const auto actor = spawn_with(system, [this](auto self, int number, const reply<int>& out) {
    run_job(
        self, jobs, job_kind::search,
        [number] {
          return std::vector{10, 20}.at(number);
        },
        or_fail(out, [out](int found) { out.deliver(found + 1); }));
  });
  const awaited<int> answer;
  ask(actor, 1, answer.next());
  run_actors();
  jobs.run_all();
  BOOST_TEST(!answer.ready());
  run_actors();
  BOOST_TEST(answer.result().value() == 21);
  BOOST_TEST(call(actor, 2).failure().is(errors::internal));
}

BOOST_AUTO_TEST_CASE(a_callback_in_context_runs_as_a_handler_of_its_actor) {
  std::function<void(int)> engine_callback;
  const auto actor = spawn_with(system, [&](auto self, int /*number*/, const reply<int>& out) {
    engine_callback = in_context(self, [out](int found) { out.deliver(found); });
  });
  const awaited<int> answer;
  ask(actor, 0, answer.next());
  settle();
  std::exchange(engine_callback, nullptr)(4);
  BOOST_TEST(!answer.ready());
  settle();
  BOOST_TEST(answer.result().value() == 4);
}

BOOST_AUTO_TEST_CASE(timeouts_and_delays_follow_virtual_time) {
  const auto slow = spawn_with(system, [](auto self, int number, const reply<int>& out) {
    run_after(self, 10s, [out, number] { out.deliver(number); });
  });
  const auto impatient = spawn_with(system, [slow](auto self, int wait, const reply<int>& out) {
    ask_from(self, slow, caf::duration{std::chrono::seconds{wait}}, wait, out);
  });
  const awaited<int> short_wait;
  const awaited<int> long_wait;
  ask(impatient, 5, short_wait.next());
  ask(impatient, 20, long_wait.next());
  settle();
  advance(6s);
  BOOST_TEST(short_wait.result().failure().is(errors::timeout));
  BOOST_TEST(!long_wait.ready());
  advance(5s);
  BOOST_TEST(long_wait.result().value() == 20);
  advance(1min);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(threads)

BOOST_AUTO_TEST_CASE(a_pool_runs_a_job_on_every_core_and_kinds_do_not_wait_for_each_other) {
  std::latch all_running{4};
  std::atomic<int> finished = 0;
  thread_pools pools{2};
  for (const job_kind kind : {job_kind::merge, job_kind::merge, job_kind::search, job_kind::search})
    pools.submit(kind, [&] {
      all_running.arrive_and_wait();
      pools.submit(job_kind::sync, [&] { ++finished; });
    });
  pools.wait_until_idle();
  BOOST_TEST(finished == 4);
}

BOOST_AUTO_TEST_CASE(an_actor_leaves_a_loop_for_a_pool_and_comes_back_to_a_loop) {
  thread_pools pools{2};
  caf::actor_system_config config;
  use_event_loops(config, 4);
  caf::actor_system system{config};
  for (int round = 0; round < 50; ++round) {
    const auto actor = spawn_with(system, [&](auto self, int /*number*/, const reply<int>& out) {
      run_job(
          self, pools, job_kind::search, [] { return current_loop(); },
          [out](auto in_job) {
            out.deliver(current_loop() != nullptr && in_job.value() == nullptr ? 1 : 0);
          });
    });
    std::promise<int> answer;
    ask(actor, 0, [&](outcome<int> result) { answer.set_value(result.value()); });
    BOOST_TEST(answer.get_future().get() == 1);
  }
  pools.wait_until_idle();
}

BOOST_AUTO_TEST_CASE(the_real_clock_fires_and_lets_go_of_an_actor_that_quits) {
  caf::actor_system_config config;
  use_event_loops(config, 1);
  caf::actor_system system{config};
  const auto actor = spawn_with(system, [](auto self, int number, const reply<int>& out) {
    run_after(self, 24h, [out, number] { out.deliver(number); });
    run_after(self, 0s, [self] { self->quit(); });
  });
  std::promise<bool> dropped;
  ask(actor, 0, [&](const outcome<int>& result) { dropped.set_value(!result.ok()); });
  BOOST_TEST(dropped.get_future().get());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe

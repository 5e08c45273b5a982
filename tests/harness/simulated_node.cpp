#include "tests/harness/simulated_node.hpp"

#include <boost/json/parse.hpp>

#include "actors/cli/node.hpp"
#include "actors/runtime/transport.hpp"
#include "tests/harness/simulated_threads.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t transport_port = 9300;
constexpr std::uint16_t remote_port = 9443;
constexpr std::int64_t wall_millis_at_start = 1'700'000'000'000;
constexpr virtual_time client_latency = 50us;

/// A client's connection. Unless an answer goes through it first, dropping it tells the client.
class client_line {
public:
  client_line(timeline& time, std::string label, std::function<void(const rest_answer&)> next)
      : time_(time), label_(std::move(label)), next_(std::move(next)) {}
  client_line(const client_line&) = delete;
  ~client_line() {
    time_.after(client_latency, [&time = time_, began = began_, label = std::move(label_),
                                 next = std::move(next_), answer = std::move(answer_)]() mutable {
      answer.took = time.now() - began;
      if (time.traces(trace_level::events))
        time.trace("client", fmt::format("{} <- {} {:.400}", label, answer.status, answer.body));
      next(answer);
    });
  }

  void answer(http_response response) { answer_ = {response.status, std::move(response.body)}; }

private:
  timeline& time_;
  virtual_time began_ = time_.now();
  std::string label_;
  std::function<void(const rest_answer&)> next_;
  rest_answer answer_;
};

}  // namespace

boost::json::value rest_answer::at(std::string_view pointer) const {
  boost::json::error_code failure;
  const boost::json::value whole = boost::json::parse(body, failure);
  const boost::json::value* const found = whole.find_pointer(pointer, failure);
  return found != nullptr ? *found : boost::json::value{};
}

struct simulated_node::run {
  run(timeline& time, const std::string& name) : self(std::make_shared<process>(time, name)) {}

  std::shared_ptr<process> self;
  simulated_threads threads{*self};
  std::unique_ptr<metadata_store> store;
  std::unique_ptr<transport> members;
  std::unique_ptr<transport> to_remotes;
  std::unique_ptr<transport> from_remotes;
  std::optional<node> product;
  bool has_started = false;
  bool is_stopping = false;
  bool is_closing = false;
  std::size_t requests_in_hand = 0;
};

simulated_node::simulated_node(node_surroundings around, std::string name, node_options options)
    : around_(std::move(around)), name_(std::move(name)), options_(std::move(options)) {
  storage_.create_directory("/data");
  storage_.sync("/");
}

simulated_node::~simulated_node() {
  end_run(true);
}

std::string simulated_node::remote_address() const {
  return fmt::format("{}:{}", name_, remote_port);
}

void simulated_node::start() {
  if (run_)
    return;
  timeline& time = around_.time;
  time.trace(name_, "starts");
  failure_.reset();
  run& next = *(run_ = std::make_unique<run>(time, name_));
  caf::actor_system& system = next.threads.system();
  if (options_.is_clustered) {
    next.store = around_.etcd->connect(next.self);
    next.members = around_.network.open(next.self, system, transport_port);
  }
  next.to_remotes = around_.network.open(next.self, system, 0);
  next.from_remotes = around_.network.open(next.self, system, remote_port);

  node_identity identity;
  identity.name = name_;
  identity.cluster_name = around_.cluster_name;
  identity.http_address = name_ + ":9200";
  identity.zone = options_.zone;
  identity.holds_data = options_.holds_data;
  const auto wall_millis = [&time, skew = options_.clock_skew] {
    return wall_millis_at_start + (time.now() + skew) / 1ms;
  };
  const auto random = [&time] { return time.luck().bits(); };
  next.self->run([&] {
    next.product.emplace(node_context{system, next.threads, storage_, "/data", wall_millis, random},
                         identity,
                         node_outlets{next.store.get(), next.members.get(), next.to_remotes.get(),
                                      next.from_remotes.get()});
    next.product->start([this, &next](const outcome<done>& result) {
      next.has_started = result.ok();
      if (result.ok() && next.self->is_alive())
        around_.time.trace(name_, fmt::format("serves as [{}]", id()));
      if (!result.ok() && next.self->is_alive())
        end_run_soon(result);
    });
  });
}

void simulated_node::stop() {
  if (!run_ || std::exchange(run_->is_stopping, true))
    return;
  around_.time.trace(name_, "is told to stop");
  stop_when_idle(around_.time.now() + 10s);
}

void simulated_node::kill() {
  if (run_)
    around_.time.trace(name_, "is killed");
  end_run(true);
}

void simulated_node::cut_power() {
  around_.time.trace(name_, "loses power");
  end_run(false);
  if (dice& luck = around_.time.luck(); luck.one_in(2))
    storage_.restart(luck.bits());
  else
    storage_.restart();
}

void simulated_node::cut_power_after(std::uint64_t calls) {
  if (!run_)
    return;
  storage_.cut_power_after(calls);
  run_->threads.after_each_job([this, self = run_->self] {
    if (!storage_.has_lost_power())
      return;
    self->pause();
    around_.time.after({}, [this, self] {
      if (self->is_alive())
        cut_power();
    });
  });
}

void simulated_node::pause() {
  if (!run_ || is_paused())
    return;
  around_.time.trace(name_, "is paused");
  paused_at_ = around_.time.now();
  run_->self->pause();
}

void simulated_node::resume() {
  if (!is_paused())
    return;
  around_.time.trace(name_, "resumes");
  if (options_.pause_stops_clock)
    run_->threads.lose_time(around_.time.now() - paused_at_);
  run_->self->resume();
}

void simulated_node::slow_down(job_kind kind, virtual_time delay) {
  if (run_)
    run_->threads.slow_down(kind, delay);
}

bool simulated_node::is_serving() const noexcept {
  return run_ && run_->has_started && !run_->is_stopping;
}

bool simulated_node::is_paused() const noexcept {
  return run_ && run_->self->is_paused();
}

void simulated_node::send(std::string method, std::string target, std::string body,
                          std::function<void(const rest_answer&)> next) {
  timeline& time = around_.time;
  std::string label;
  if (time.traces(trace_level::events)) {
    label = fmt::format("{} {} {}", name_, method, target);
    time.trace("client", fmt::format("{} -> {:.400}", label, body));
  }
  auto line = std::make_unique<client_line>(time, std::move(label), std::move(next));
  if (!is_serving())
    return;
  http_request asked{
      std::move(method), std::move(target), "application/json", "", "", "", std::move(body), {}};
  run& server = *run_;
  ++server.requests_in_hand;
  auto deliver = [&server, line = std::move(line)](http_response response) mutable {
    --server.requests_in_hand;
    if (server.self->is_alive())
      line->answer(std::move(response));
    line.reset();
  };
  server.self->after(lane::clients, client_latency,
                     [&server, asked = std::move(asked), deliver = std::move(deliver)]() mutable {
                       server.product->api().handle(std::move(asked), std::move(deliver));
                     });
}

rest_answer simulated_node::call(std::string method, std::string target, std::string body) {
  const auto answer = std::make_shared<std::optional<rest_answer>>();
  send(method, target, std::move(body), [answer](const rest_answer& heard) { *answer = heard; });
  if (!around_.time.run_until([&] { return answer->has_value(); }, 10min))
    throw error(errors::internal, "{} did not answer {} {}", name_, method, target);
  return std::move(**answer);
}

rest_answer simulated_node::expect(const std::string& method, const std::string& target,
                                   std::string body) {
  rest_answer answer = call(method, target, std::move(body));
  if (!answer.ok())
    throw error(errors::internal, "{} answered {} {} with {} {}", name_, method, target,
                answer.status, answer.body);
  return answer;
}

const services& simulated_node::parts() const {
  return current().product->parts();
}

simulated_node::run& simulated_node::current() const {
  if (!run_)
    throw error(errors::internal, "{} is not running", name_);
  return *run_;
}

void simulated_node::end_run(bool has_power) {
  if (!run_)
    return;
  const std::shared_ptr<process> self = run_->self;
  storage_.cut_power_after(0);  // A process that is killed runs no destructors.
  self->end();
  self->run([&] {
    around_.network.close_all_of(*self, has_power);
    // Nobody sees this stop. It is the only way to take a node apart.
    if (!run_->is_closing)
      run_->product->stop([](const outcome<done>& /*stopped*/) {});
    if (run_->store)
      run_->store->close([](const outcome<done>& /*closed*/) {});
    run_->threads.wind_up();
    run_->product.reset();
    run_.reset();
  });
  storage_.restart_process();
}

void simulated_node::end_run_soon(const outcome<done>& result) {
  if (!result.ok())
    failure_ = result.failure();
  around_.time.trace(name_, result.ok() ? "has stopped" : "fails: " + failure_->reason());
  run_->self->pause();
  around_.time.after({}, [this, self = run_->self] {
    if (self->is_alive())
      end_run(true);
  });
}

void simulated_node::stop_when_idle(virtual_time deadline) {
  run_->self->after(lane::clients, 10ms, [this, deadline] {
    if (!run_->has_started || (run_->requests_in_hand > 0 && around_.time.now() < deadline)) {
      stop_when_idle(deadline);
      return;
    }
    run_->is_closing = true;
    run_->product->stop([this, self = run_->self](const outcome<done>& result) {
      if (self->is_alive())
        end_run_soon(result);
    });
  });
}

}  // namespace troupe

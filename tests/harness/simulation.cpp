#include "tests/harness/simulation.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <map>

#include "actors/runtime/actor.hpp"
#include "actors/search/spawn.hpp"
#include "actors/shard/shard_directory.hpp"
#include "engine/index/store/buffer_budget.hpp"
#include "engine/phases/search_request.hpp"
#include "tests/actors/stepped_system.hpp"

namespace troupe {
namespace {

/// Keeps the failure of a step that a test relies on, to be thrown once the jobs have run.
struct checked_step {
  [[nodiscard]] completion callback() {
    return [this](const error* failure) {
      result = failure != nullptr ? outcome<done>{*failure} : outcome<done>{done{}};
    };
  }

  outcome<done> result = error{errors::internal, "the step did not complete"};
};

void write_documents(local_shard& shard, manual_executor& jobs,
                     const std::vector<std::pair<std::string, std::string_view>>& documents) {
  message_builder<schema::WriteRequest> request;
  auto operations = request->initOperations(static_cast<unsigned>(documents.size()));
  for (unsigned i = 0; i < operations.size(); ++i) {
    operations[i].setId(as_data(documents[i].first));
    operations[i].setSource(as_data(documents[i].second));
  }
  message<schema::WriteResponse> response;
  shard.store().write(std::move(request).finish(), [&](auto answer) { response = answer; });
  jobs.run_all();
  for (const auto result : response->getResults())
    if (result.hasFailure())
      throw read_failure(result.getFailure());
}

}  // namespace

struct simulation::node {
  struct open_shard {
    std::shared_ptr<local_shard> shard;
    std::weak_ptr<const view> documents{};
    long unpinned_references = 0;
  };

  node(caf::actor_system& system, std::mt19937_64& random, reader_limits limits)
      : jobs(random()),
        context{system, jobs, storage, ".", [] { return 0; }, [&random] { return random(); }},
        reader(spawn_reader(context, directory, limits)) {}

  void add_shard(const index_recipe& recipe, std::uint32_t number) {
    const auto unexpected = [](const auto&...) { std::terminate(); };
    shard_environment environment{.storage = storage,
                                  .jobs = jobs,
                                  .budget = budget,
                                  .now = [] { return std::chrono::nanoseconds{}; },
                                  .update_mapping = unexpected,
                                  .on_change = [] {},
                                  .on_failure = unexpected,
                                  .on_merge_failure = unexpected};
    const auto config =
        std::make_shared<const shard_config>(settings{}, mapping::create({}, recipe.mappings), 1);
    const auto shard = std::make_shared<local_shard>(
        shard_store{std::move(environment), fmt::format("{}-{}", recipe.name, number), config});
    complete(&shard_store::open, *shard);

    std::vector<std::pair<std::string, std::string_view>> documents;
    for (std::size_t place = number; place < recipe.documents.size(); place += recipe.shards)
      documents.emplace_back(std::to_string(place), recipe.documents[place]);
    write_documents(*shard, jobs, documents);
    complete(&shard_store::refresh, *shard);

    directory.add(recipe.name, number, shard);
    open_shard& added = shards.emplace_back(open_shard{shard});
    added.documents = shard->store().snapshot().documents;
    added.unpinned_references = added.documents.use_count();
  }

  void complete(void (shard_store::*operation)(completion), local_shard& shard) {
    checked_step step;
    (shard.store().*operation)(step.callback());
    jobs.run_all();
    step.result.value();
  }

  fake_disk storage;
  std::shared_ptr<buffer_budget> budget = std::make_shared<buffer_budget>();
  manual_executor jobs;
  shard_directory directory;
  std::vector<open_shard> shards;
  node_context context;
  reader_actor reader;
};

struct simulation::world {
  explicit world(std::uint64_t seed) : random(seed) {}

  stepped_system::stepped_config config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  std::mt19937_64 random;
  network post;
  std::vector<std::unique_ptr<node>> nodes;
  /// The shards of each index, as a search of it alone sees them.
  std::map<std::string, std::vector<search_scope::shard>, std::less<>> placement;
};

simulation::simulation(simulation_options options) : world_(std::make_unique<world>(options.seed)) {
  while (world_->nodes.size() < options.nodes)
    world_->nodes.push_back(
        std::make_unique<node>(world_->system, world_->random, options.readers));
  settle();
}

simulation::~simulation() {
  for (const auto& member : world_->nodes) {
    member->jobs.release(job_kind::search);
    caf::anon_send_exit(member->reader, caf::exit_reason::user_shutdown);
  }
  do {
    run();
  } while (world_->scheduler.trigger_timeouts() > 0);
  world_->post.clear();
}

void simulation::create_index(const index_recipe& recipe) {
  auto& shards = world_->placement[recipe.name];
  for (std::uint32_t number = 0; number < recipe.shards; ++number) {
    search_scope::shard& placed = shards.emplace_back();
    placed.number = number;
    for (std::uint32_t copy = 0; copy < recipe.copies; ++copy) {
      placed.copies.push_back(static_cast<std::uint32_t>((number + copy) % world_->nodes.size()));
      world_->nodes[placed.copies.back()]->add_shard(recipe, number);
    }
  }
}

void simulation::write(std::string_view index, std::uint32_t number, std::string_view id,
                       std::string_view source) {
  for (const std::uint32_t holder : world_->placement.find(index)->second.at(number).copies)
    write_documents(shard(holder, index, number), jobs(holder), {{std::string{id}, source}});
}

local_shard& simulation::shard(std::size_t node, std::string_view index, std::uint32_t number) {
  return *world_->nodes.at(node)->directory.at(index, number);
}

void simulation::fail_shard(std::size_t node, const std::string& index, std::uint32_t number) {
  world_->nodes.at(node)->directory.fail(index, number, {errors::io, "the disk is gone"});
}

search_plan simulation::plan(const std::vector<std::string>& indices, std::string_view body,
                             search_options options, bool local) const {
  search_scope scope;
  for (const auto& member : world_->nodes) {
    const std::size_t number = scope.nodes.size();
    scope.nodes.push_back({fmt::format("node-{}", number),
                           world_->post.place(number, member->reader), local && number == 0});
  }
  for (const std::string& name : indices) {
    for (search_scope::shard shard : world_->placement.at(name)) {
      shard.index = static_cast<std::uint32_t>(scope.indices.size());
      scope.shards.push_back(std::move(shard));
    }
    scope.indices.push_back({name, name});
  }
  search_plan plan{parse_search({.body = body}), std::make_shared<const search_scope>(scope),
                   options};
  if (const auto timeout = plan.search.request().timeout)
    plan.deadline = context().now() + *timeout;
  return plan;
}

std::shared_ptr<const running_search> simulation::start(search_plan plan) {
  const auto running =
      std::make_shared<running_search>(running_search{plan.search, spawn_coordinator(context())});
  ask(running->coordinator, std::move(plan), [running](outcome<search_outcome> answer) {
    running->answers.push_back(std::move(answer.value()));
  });
  settle();
  return running;
}

std::shared_ptr<const running_search> simulation::search(search_plan plan) {
  auto running = start(std::move(plan));
  run();
  return running;
}

void simulation::settle() {
  const auto run_job = [](const auto& member) { return member->jobs.run_one(); };
  do {
    world_->scheduler.run();
  } while (std::ranges::any_of(world_->nodes, run_job));
}

bool simulation::step() {
  settle();
  if (post().in_transit() == 0)
    return false;
  post().deliver(post().pick(random()));
  settle();
  return true;
}

void simulation::run() {
  while (step()) {
  }
}

void simulation::advance(std::chrono::nanoseconds time) {
  world_->scheduler.clock().advance_time(time);
  settle();
}

network& simulation::post() noexcept {
  return world_->post;
}

manual_executor& simulation::jobs(std::size_t node) {
  return world_->nodes.at(node)->jobs;
}

std::mt19937_64& simulation::random() noexcept {
  return world_->random;
}

const node_context& simulation::context() const noexcept {
  return world_->nodes.front()->context;
}

long simulation::pinned_views() const {
  long pins = 0;
  for (const auto& member : world_->nodes)
    for (const node::open_shard& open : member->shards)
      pins += std::max(open.documents.use_count() - open.unpinned_references, 0L);
  return pins;
}

std::string running_search::reply() const {
  if (const auto* failure = std::get_if<error>(&answers.at(0)))
    return fmt::format("{}: {}", failure->type(), failure->reason());
  std::string json;
  json_writer out{json};
  if (const auto* failed = std::get_if<phase_failure>(&answers.front())) {
    write_phase_failure(out, *failed);
  } else {
    write_result(out.begin_object(), result(), search.request());
    out.end_object();
  }
  return json;
}

const search_result& running_search::result() const {
  if (!std::holds_alternative<search_result>(answers.at(0)))
    throw error{errors::internal, "the search failed: {}", reply()};
  return std::get<search_result>(answers[0]);
}

void running_search::cancel() const {
  caf::anon_send(coordinator, cancel_search{});
}

}  // namespace troupe

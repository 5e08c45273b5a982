#include "tests/simulation/run/clients.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <set>

namespace troupe {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
namespace json = boost::json;

/// Few, so that writes meet.
constexpr std::size_t shared_ids = 8;
constexpr std::size_t most_unanswered = 100;

std::string shared_id(std::size_t number) {
  return fmt::format("k{}", number);
}

write_place read_place(const json::value& holder) {
  return {holder.at("_primary_term").as_int64(), holder.at("_seq_no").as_int64()};
}

const json::value* child(const json::value& holder, json::string_view key) {
  return holder.is_object() ? holder.as_object().if_contains(key) : nullptr;
}

/// Whether a correct store may refuse a write so, whatever its health.
bool is_natural_refusal(const json::value& result) {
  const json::value* const failure = child(result, "error");
  const json::value* const type = failure != nullptr ? child(*failure, "type") : nullptr;
  return type != nullptr &&
         (*type == "version_conflict_engine_exception" || *type == "document_missing_exception");
}

}  // namespace

seen_document read_document(const json::value& hit) {
  return {static_cast<std::size_t>(hit.at("_source").at("token").as_int64()),
          hit.at("_version").as_int64(), read_place(hit)};
}

void clients::keep_busy(virtual_time pace) {
  time_.after(luck_.between(0s, 2 * pace), [this, pace] {
    if (is_finishing_)
      return;
    act(some_node());
    keep_busy(pace);
  });
}

void clients::burst(std::size_t count, virtual_time span, simulated_node* favourite) {
  for (std::size_t i = 0; i < count; ++i)
    time_.after(luck_.between(0s, span), [this, favourite] {
      act(favourite != nullptr && luck_.one_in(2) ? *favourite : some_node());
    });
}

bool clients::finish() {
  is_finishing_ = true;
  return time_.run_until([this] { return unanswered_ == 0; }, 3min);
}

void clients::note_contents(const std::map<std::string, seen_document>& contents) {
  for (const auto& [id, seen] : contents) {
    if (write_record& source = told_.writes.at(seen.token); source.id.empty()) {
      source.id = id;
      if (seen.version != 1)
        time_.complain(fmt::format("extra write: [{}] has the version {}", id, seen.version));
    }
    told_.reads.push_back({read_kind::last, id, time_.now(), time_.now(), seen});
  }
  std::set<std::string> absent;
  for (const write_record& write : told_.writes)
    if (!write.id.empty() && !contents.contains(write.id) && absent.insert(write.id).second)
      told_.reads.push_back({read_kind::last, write.id, time_.now(), time_.now(), std::nullopt});
}

void clients::write_every_id() {
  std::vector<write_order> planned;
  for (std::size_t number = 0; number < shared_ids; ++number)
    planned.push_back(order("index", shared_id(number)));
  write_in_bulk(cluster_.any(), std::move(planned), "false");
}

void clients::act(simulated_node& node) {
  if (is_finishing_ || unanswered_ >= most_unanswered)
    return;
  const std::string_view refresh =
      luck_.one_in(8) ? luck_.pick(std::array{"wait_for"sv, "wait_for"sv, "true"sv}) : "false";
  const std::size_t roll = luck_.below(20);
  if (roll < 9) {
    write_alone(node, plan_write(), refresh);
  } else if (roll < 12) {
    std::vector<write_order> planned;
    for (std::size_t left = 2 + luck_.below(4); left > 0; --left)
      planned.push_back(plan_write());
    write_in_bulk(node, std::move(planned), refresh);
  } else if (roll < 16) {
    get(node, some_id());
  } else if (roll < 18) {
    get_several(node);
  } else {
    search_all(node);
  }
}

simulated_node& clients::some_node() {
  // As a client that tries the next address when one refuses. It cannot tell that one is frozen.
  const std::size_t first = luck_.below(cluster_.size());
  for (std::size_t i = 0; i < cluster_.size(); ++i)
    if (simulated_node& node = cluster_[(first + i) % cluster_.size()]; node.is_serving())
      return node;
  return cluster_[first];
}

std::string clients::some_id() {
  return shared_id(luck_.below(shared_ids));
}

// Writing.

clients::write_order clients::plan_write() {
  if (luck_.one_in(6))
    return order("index", "");
  const std::string id = some_id();
  const std::string_view action = luck_.pick(
      std::array{"index"sv, "index"sv, "index"sv, "update"sv, "update"sv, "delete"sv, "create"sv});
  write_order planned = order(action, id);
  const auto seen = last_seen_.find(id);
  if (seen != last_seen_.end() && (action == "index" || action == "delete") && luck_.one_in(4))
    told_.writes.back().condition = seen->second;
  return planned;
}

clients::write_order clients::order(std::string_view action, std::string id) {
  const std::size_t token = told_.writes.size();
  told_.writes.push_back(
      {.id = std::move(id), .is_delete = action == "delete", .began = time_.now()});
  if (action == "delete")
    return {token, action, "", false};
  const bool brings_field = !is_finishing_ && luck_.one_in(40);
  std::string body = fmt::format(R"({{"token":{}{}}})", token,
                                 brings_field ? fmt::format(R"(,"field{}":1)", token) : "");
  if (action == "update")
    body = fmt::format(R"({{"doc":{},"doc_as_upsert":{}}})", body, luck_.one_in(2));
  return {token, action, std::move(body), brings_field};
}

void clients::write_alone(simulated_node& node, const write_order& planned,
                          std::string_view refresh) {
  const write_record& write = told_.writes[planned.token];
  const bool is_plain = planned.action == "index" || write.is_delete;
  std::string path = fmt::format("_{}{}{}?refresh={}", is_plain ? "doc" : planned.action,
                                 write.id.empty() ? "" : "/", write.id, refresh);
  if (write.condition)
    path += fmt::format("&if_primary_term={}&if_seq_no={}", write.condition->term,
                        write.condition->seq_no);
  send(node, write.is_delete ? "DELETE" : "POST", path, planned.body,
       [this, &node, planned, refresh](const rest_answer& answer) {
         settle(node, planned, answer.status, answer.at(""), refresh != "false");
       });
}

void clients::write_in_bulk(simulated_node& node, std::vector<write_order> planned,
                            std::string_view refresh) {
  std::string body;
  for (const write_order& item : planned) {
    const write_record& write = told_.writes[item.token];
    std::string options = write.id.empty() ? "" : fmt::format(R"("_id":"{}")", write.id);
    if (write.condition)
      options += fmt::format(R"(,"if_primary_term":{},"if_seq_no":{})", write.condition->term,
                             write.condition->seq_no);
    body += fmt::format("{{\"{}\":{{{}}}}}\n{}{}", item.action, options, item.body,
                        item.body.empty() ? "" : "\n");
  }
  // A new field holds up the whole of a shard's part.
  const bool any_field = std::ranges::any_of(planned, &write_order::brings_field);
  for (write_order& item : planned)
    item.brings_field = any_field;
  send(node, "POST", fmt::format("_bulk?refresh={}", refresh), std::move(body),
       [this, &node, planned = std::move(planned), refresh](const rest_answer& answer) {
         const json::value whole = answer.at("");
         for (std::size_t i = 0; i < planned.size(); ++i) {
           const json::value& result =
               answer.ok() ? whole.at("items").at(i).as_object().begin()->value() : whole;
           settle(node, planned[i], answer.ok() ? result.at("status").as_int64() : answer.status,
                  result, refresh != "false");
         }
       });
}

void clients::settle(const simulated_node& node, const write_order& planned, std::int64_t status,
                     const json::value& result, bool is_refreshed) {
  write_record& write = told_.writes[planned.token];
  write.ended = time_.now();
  const json::value* const outcome = child(result, "result");
  if (outcome == nullptr) {
    write.fate = status >= 400 && status < 500 ? write_fate::refused : write_fate::in_doubt;
    if (!is_natural_refusal(result))
      note_failure(node, write.ended - write.began, planned.brings_field,
                   fmt::format("write {}: {} {}", planned.token, status, json::serialize(result)));
    return;
  }
  write.fate = write_fate::acknowledged;
  write.id = result.at("_id").as_string();
  write.version = result.at("_version").as_int64();
  write.place = read_place(result);
  write.found_document = *outcome == "updated" || *outcome == "deleted";
  write.is_refreshed = is_refreshed;
  if (!write.is_delete)
    last_seen_[write.id] = write.place;
  if (is_finishing_)
    return;
  if (is_refreshed)
    search_for(some_node(), write.id);
  else if (luck_.one_in(3))
    get(some_node(), write.id);
}

// Reading.

void clients::get(simulated_node& node, const std::string& id) {
  send(node, "GET", "_doc/" + id, "", [this, &node, id](const rest_answer& answer) {
    const json::value whole = answer.at("");
    if (const json::value* const found = child(whole, "found"))
      note_read(read_kind::get, id, answer.took, *found == true ? &whole : nullptr);
    else
      note_failure(node, answer.took, false, fmt::format("get: {} {}", answer.status, answer.body));
  });
}

void clients::get_several(simulated_node& node) {
  const std::array ids{some_id(), some_id(), some_id(), some_id()};
  send(node, "POST", "_mget", fmt::format(R"({{"ids":["{}"]}})", fmt::join(ids, R"(",")")),
       [this, &node, ids](const rest_answer& answer) {
         const json::value whole = answer.at("");
         for (std::size_t i = 0; i < ids.size(); ++i) {
           const json::value& item = answer.ok() ? whole.at("docs").at(i) : whole;
           if (const json::value* const found = child(item, "found"))
             note_read(read_kind::get, ids[i], answer.took, *found == true ? &item : nullptr);
           else
             note_failure(node, answer.took, false, "mget: " + json::serialize(item));
         }
       });
}

void clients::search_for(simulated_node& node, const std::string& id) {
  send(node, "POST", "_search?version=true&seq_no_primary_term=true",
       fmt::format(R"({{"query":{{"ids":{{"values":["{}"]}}}}}})", id),
       [this, &node, id](const rest_answer& answer) {
         if (!answer.ok())
           return note_failure(node, answer.took, false, "search: " + answer.body);
         const json::array hits = answer.at("/hits/hits").as_array();
         if (hits.size() > 1)
           time_.complain("wrong document: a search found one id twice: " + answer.body);
         note_read(read_kind::search, id, answer.took, hits.empty() ? nullptr : hits.data());
       });
}

void clients::search_all(simulated_node& node) {
  const std::string_view type = luck_.one_in(3) ? "dfs_query_then_fetch" : "query_then_fetch";
  send(node, "POST", fmt::format("_search?search_type={}", type),
       luck_.one_in(2) ? R"({"size":3})" : R"({"size":3,"sort":{"token":"desc"}})",
       [this, &node](const rest_answer& answer) {
         if (!answer.ok())
           return note_failure(node, answer.took, false, "search: " + answer.body);
         const json::value hits = answer.at("/hits");
         const auto total = static_cast<std::size_t>(hits.at("total").at("value").as_int64());
         if (hits.at("hits").as_array().size() != std::min<std::size_t>(total, 3))
           time_.complain("wrong document: a search left out hits: " + answer.body);
       });
}

void clients::note_read(read_kind kind, const std::string& id, virtual_time took,
                        const json::value* hit) {
  read_record& read =
      told_.reads.emplace_back(read_record{kind, id, time_.now() - took, time_.now(), {}});
  if (hit == nullptr)
    return;
  read.found = read_document(*hit);
  last_seen_[id] = read.found->place;
}

void clients::send(simulated_node& node, std::string method, const std::string& path,
                   std::string body, std::function<void(const rest_answer&)> next) {
  ++unanswered_;
  node.send(std::move(method), fmt::format("/{}/{}", index_, path), std::move(body),
            [this, next = std::move(next)](const rest_answer& answer) {
              --unanswered_;
              next(answer);
            });
}

void clients::note_failure(const simulated_node& node, virtual_time took, bool needs_etcd,
                           std::string what) {
  failures_.push_back({&node, time_.now() - took, time_.now(), needs_etcd, std::move(what)});
}

}  // namespace troupe

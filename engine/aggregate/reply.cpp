#include "engine/aggregate/reply.hpp"

#include <string_view>

#include "engine/base/json_writer.hpp"

namespace troupe::aggregate {
namespace {

class reply_writer {
public:
  reply_writer(std::string& text, bool typed_keys) noexcept : out_(text), typed_keys_(typed_keys) {}

  void write_all(std::span<const finished> results) {
    out_.begin_object();
    write_results(results);
    out_.end_object();
  }

private:
  void write_results(std::span<const finished> results) {
    for (const finished& result : results) {
      if (typed_keys_)
        out_.key(typed_name_.assign(result.type).append("#").append(result.name));
      else
        out_.key(result.name);
      out_.begin_object();
      if (result.meta != nullptr)
        out_.key("meta").compact(*result.meta);
      write_members(result.members);
      write_buckets(result);
      out_.end_object();
    }
  }

  void write_buckets(const finished& result) {
    switch (result.listed) {
      case finished::listing::none:
        break;
      case finished::listing::inlined:
        write_bucket(result.buckets.front());
        break;
      case finished::listing::array:
        out_.key("buckets").begin_array();
        for (const finished_bucket& bucket : result.buckets) {
          out_.begin_object();
          write_bucket(bucket);
          out_.end_object();
        }
        out_.end_array();
        break;
      case finished::listing::keyed:
        out_.key("buckets").begin_object();
        for (const finished_bucket& bucket : result.buckets) {
          out_.key(bucket.label).begin_object();
          write_bucket(bucket);
          out_.end_object();
        }
        out_.end_object();
        break;
    }
  }

  void write_bucket(const finished_bucket& bucket) {
    write_members(bucket.members);
    out_.key("doc_count").integer(bucket.doc_count);
    write_results(bucket.children);
  }

  void write_members(std::string_view members) {
    if (!members.empty())
      out_.raw(members);
  }

  json_writer out_;
  bool typed_keys_;
  std::string typed_name_;
};

}  // namespace

std::string write_reply(std::span<const finished> results, bool typed_keys) {
  std::string text;
  reply_writer{text, typed_keys}.write_all(results);
  return text;
}

}  // namespace troupe::aggregate

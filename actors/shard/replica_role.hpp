#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "actors/shard/kept_copy.hpp"

namespace troupe {

/// A copy from one `FollowRequest` until the next, or until its term or assignment ends.
class replica_role : public std::enable_shared_from_this<replica_role> {
public:
  replica_role(copy_context& context, kept_copy& copy);

  /// Whether the context's state still has the term and the assignment that it began with.
  [[nodiscard]] bool is_current() const;

  /// Call once, first.
  void follow(const wire<schema::FollowRequest>& request,
              const reply<wire<schema::FollowResponse>>& out);
  void replicate(const wire<schema::ReplicateRequest>& request, const reply<done>& out);
  void receive(const wire<schema::FileRequest>& request, const reply<done>& out);

private:
  using follow_reply = reply<wire<schema::FollowResponse>>;

  void resume_after(std::int64_t seq_no, const follow_reply& out);
  void ask_for_files(const error* cause, const follow_reply& out);

  copy_context& context_;
  kept_copy& copy_;
  std::int64_t term_;
  std::uint64_t assignment_;
  /// Set once the log may come: the last write that has.
  std::optional<std::int64_t> seq_no_;
  message<schema::LogRecord> mapping_;
  /// Set once files may come. Only jobs touch what it holds.
  std::shared_ptr<std::optional<image_writer>> image_;
};

}  // namespace troupe

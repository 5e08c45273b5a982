#pragma once

#include "actors/runtime/outcome.hpp"

// What a read makes of a copy's failure.
namespace troupe {

/// Whether the request is at fault, so that every copy would refuse it.
[[nodiscard]] bool is_clients_error(const error& failure) noexcept;

/// Whether it is what happens while a node is lost, or a copy moves or is reopened.
[[nodiscard]] bool is_passing(const error& failure) noexcept;

/// Another cluster's failure, with a status that is fit to send to a client.
[[nodiscard]] error distrusted(const error& failure);

/// Makes another cluster's answer a failure if `check(reader)` throws.
template <class Message, class Check>
void vet(outcome<Message>& answer, Check check) {
  if (!answer.ok())
    answer = distrusted(answer.failure());
  else if (const auto checked = attempt([&] { check(*answer.value()); }); !checked.ok())
    answer = checked.failure();
}

}  // namespace troupe

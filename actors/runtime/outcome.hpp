#pragma once

#include <absl/functional/any_invocable.h>

#include <exception>
#include <type_traits>
#include <utility>
#include <variant>

#include "engine/base/error.hpp"

namespace troupe {

/// The result of work that yields nothing. A class that derives from an actor says `troupe::done`.
struct done {};

/// A value, or why there is none.
template <class T>
class outcome {
public:
  outcome(T value) : content_(std::move(value)) {}
  outcome(error failure) : content_(std::move(failure)) {}

  [[nodiscard]] bool ok() const noexcept { return content_.index() == 0; }
  /// Throws the failure, if that is what it holds.
  T& value() {
    if (!ok())
      throw error{failure()};
    return std::get<0>(content_);
  }
  /// Only if not `ok()`.
  [[nodiscard]] const error& failure() const { return std::get<1>(content_); }

private:
  std::variant<T, error> content_;
};

/// Called once, on any thread.
template <class T>
using callback = absl::AnyInvocable<void(outcome<T>)>;

/// Calls `work` and returns what it returned or threw.
template <class Work>
[[nodiscard]] auto attempt(Work&& work) {
  using result = std::invoke_result_t<Work>;
  using result_outcome = outcome<std::conditional_t<std::is_void_v<result>, done, result>>;
  try {
    if constexpr (std::is_void_v<result>) {
      work();
      return result_outcome{done{}};
    } else {
      return result_outcome{work()};
    }
  } catch (const std::exception& exception) {
    return result_outcome{error::from(exception)};
  }
}

/// Makes a callback that hands a value to `next`. A failure, or an exception from `next`, goes to
/// `asker.fail` instead.
template <class Asker, class Next>
[[nodiscard]] auto or_fail(Asker asker, Next next) {
  return [asker = std::move(asker), next = std::move(next)](auto result) mutable {
    if (!result.ok())
      asker.fail(result.failure());
    else if (const auto step = attempt([&] { next(std::move(result.value())); }); !step.ok())
      asker.fail(step.failure());
  };
}

}  // namespace troupe

#include "tests/system/real_node.hpp"

#include <stdexcept>

namespace troupe {
namespace {

arguments serve_command(const std::string& data_path, arguments options) {
  options.insert(options.begin(), {"serve", "--data", data_path});
  return troupe_command(std::move(options));
}

}  // namespace

arguments troupe_command(arguments given) {
  given.insert(given.begin(), TROUPE_PROGRAM);
  return given;
}

real_node::real_node(const std::string& data_path, arguments options)
    : child_process(serve_command(data_path, std::move(options))) {
  constexpr std::string_view serving = "] on http://127.0.0.1:";
  if (await_output(serving))
    port_ = static_cast<std::uint16_t>(number_after(output(), serving).value_or(0));
}

std::optional<http_answer> real_node::try_call(std::string_view method, std::string_view target,
                                               std::string_view body) const {
  if (!is_serving())
    return std::nullopt;
  return try_http(port_, method, target, body);
}

std::string real_node::call(std::string_view method, std::string_view target,
                            std::string_view body) const {
  if (!is_serving())
    throw std::runtime_error{"the node has not started:\n" + output()};
  try {
    return call_http(port_, method, target, body);
  } catch (const std::runtime_error& failure) {
    throw std::runtime_error{failure.what() + ("\n" + output())};
  }
}

}  // namespace troupe

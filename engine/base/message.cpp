#include "engine/base/message.hpp"

#include <string>

namespace troupe {

void write_failure(schema::Failure::Builder out, const error& failure) {
  out.setStatus(failure.status());
  out.setType(failure.type());
  out.setReason(failure.reason());
  auto details = out.initDetails(static_cast<unsigned>(failure.details().size()));
  for (unsigned i = 0; i < details.size(); ++i) {
    details[i].setKey(failure.details()[i].first);
    details[i].setValue(failure.details()[i].second);
  }
  if (const error* cause = failure.cause())
    write_failure(out.initCause(), *cause);
}

error read_failure(schema::Failure::Reader failure) {
  error result{{as_view(failure.getType()), failure.getStatus()},
               std::string{as_view(failure.getReason())}};
  for (const auto detail : failure.getDetails())
    result = std::move(result).with(std::string{as_view(detail.getKey())},
                                    std::string{as_view(detail.getValue())});
  if (failure.hasCause())
    return std::move(result).caused_by(read_failure(failure.getCause()));
  return result;
}

}  // namespace troupe

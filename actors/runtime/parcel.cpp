#include "actors/runtime/parcel.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/binary_deserializer.hpp>
#include <caf/binary_serializer.hpp>
#include <caf/detail/dynamic_message_data.hpp>
#include <caf/make_counted.hpp>
#include <caf/message.hpp>

#include "actors/runtime/wire.hpp"

namespace troupe {

bool is_own_message_type(const caf::actor_system& system, const std::string& name) {
  return name.find('@') == std::string::npos &&
         system.config().value_factories_by_name.contains(name);
}

parcel pack(caf::actor_system& system, const caf::type_erased_tuple& content) {
  parcel packed;
  if (content.empty())
    return packed;
  packed.type = system.types().portable_name(content.type(0));
  if (content.size() != 1 || !is_own_message_type(system, packed.type)) {
    const std::type_info* const type = content.type(0).second;
    throw error(errors::internal, "[{}] is not registered as a message between nodes",
                type != nullptr ? type->name() : packed.type.c_str());
  }
  caf::binary_serializer out{system, packed.bytes};
  if (const caf::error failure = content.save(0, out))
    throw from_caf_error(failure);
  return packed;
}

caf::message unpack(caf::actor_system& system, std::string_view type, std::string_view bytes) {
  if (type.empty())
    return caf::make_message();
  const std::string name{type};
  if (!is_own_message_type(system, name))
    throw error(errors::illegal_argument, "the node knows no message [{}]", name);
  caf::type_erased_value_ptr value = system.config().value_factories_by_name.at(name)();
  caf::binary_deserializer in{system, bytes.data(), bytes.size()};
  if (const caf::error failure = value->load(in))
    throw from_caf_error(failure);
  auto elements = caf::make_counted<caf::detail::dynamic_message_data>();
  elements->append(std::move(value));
  return caf::message{caf::detail::message_data::cow_ptr{std::move(elements)}};
}

parcel pack_failure(const error& failure) {
  message_builder<schema::Failure> builder;
  write_failure(*builder, failure);
  const std::string bytes = flatten_message(builder->asReader());
  return {{}, {bytes.begin(), bytes.end()}};
}

error unpack_failure(std::string_view bytes) {
  return read_failure(*message_cast<schema::Failure>(unflatten_message(bytes)));
}

}  // namespace troupe

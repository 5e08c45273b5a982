#include "actors/runtime/wire.hpp"

#include <array>
#include <caf/binary_deserializer.hpp>
#include <caf/make_message.hpp>
#include <caf/sec.hpp>
#include <caf/serializer.hpp>
#include <cstring>
#include <limits>

namespace troupe {
namespace {

constexpr auto error_category = caf::atom("troupe");

void visit(capnp::AnyPointer::Reader pointer);

void visit(capnp::AnyStruct::Reader value) {
  for (const auto pointer : value.getPointerSection())
    visit(pointer);
}

/// Unlike `totalSize`, this also spends the reader's budget on elements that take no room.
void visit(capnp::AnyPointer::Reader pointer) {
  if (pointer.isNull())
    return;
  if (!pointer.isList())
    return visit(pointer.getAs<capnp::AnyStruct>());
  const auto list = pointer.getAs<capnp::AnyList>();
  if (list.getElementSize() < capnp::ElementSize::POINTER)
    return;
  for (const auto element : list.as<capnp::List<capnp::AnyStruct>>())
    visit(element);
}

/// Owns the words of a received value.
class received_words {
public:
  explicit received_words(std::string_view bytes)
      : words_(kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word))),
        segment_(words_.asPtr()),
        reader_({&segment_, 1},
                {.traversalLimitInWords = std::numeric_limits<std::int64_t>::max()}) {
    std::memcpy(words_.asBytes().begin(), bytes.data(), words_.asBytes().size());
  }

  /// A reader's budget is spent by every read, so one with a budget walks the value once, and
  /// the one that is kept has none.
  capnp::AnyStruct::Reader validated_root() {
    capnp::SegmentArrayMessageReader walker{{&segment_, 1},
                                            {.traversalLimitInWords = 4 * words_.size() + 1024}};
    visit(walker.getRoot<capnp::AnyStruct>());
    return reader_.getRoot<capnp::AnyStruct>();
  }

private:
  kj::Array<capnp::word> words_;
  kj::ArrayPtr<const capnp::word> segment_;
  capnp::SegmentArrayMessageReader reader_;
};

}  // namespace

std::string flatten_message(capnp::AnyStruct::Reader root) {
  const std::size_t words = root.totalSize().wordCount + 1;
  std::string bytes(words * sizeof(capnp::word), '\0');
  capnp::FlatMessageBuilder builder{{reinterpret_cast<capnp::word*>(bytes.data()), words}};
  builder.getRoot<capnp::AnyPointer>().setAs<capnp::AnyStruct>(root);
  return bytes;
}

message<capnp::AnyStruct> unflatten_message(std::string_view bytes) {
  if (bytes.empty() || bytes.size() % sizeof(capnp::word) != 0)
    throw error(errors::internal, "a message of {} bytes is not whole", bytes.size());
  auto words = std::make_shared<received_words>(bytes);
  const auto root = words->validated_root();
  return {std::move(words), root};
}

caf::error save_wire(caf::serializer& out, capnp::AnyStruct::Reader root) {
  std::string bytes = flatten_message(root);
  std::uint64_t size = bytes.size();
  if (auto failure = out(size))
    return failure;
  return out.apply_raw(bytes.size(), bytes.data());
}

caf::error load_wire(caf::deserializer& in, message<capnp::AnyStruct>& value) {
  auto* const source = dynamic_cast<caf::binary_deserializer*>(&in);
  if (source == nullptr)
    return caf::sec::invalid_argument;
  std::uint64_t size = 0;
  if (auto failure = in(size))
    return failure;
  if (size > source->remaining())
    return caf::sec::end_of_stream;
  const std::string_view bytes{reinterpret_cast<const char*>(source->remainder().data()), size};
  source->skip(size);
  auto loaded = attempt([&] { return unflatten_message(bytes); });
  if (!loaded.ok())
    return to_caf_error(loaded.failure());
  value = std::move(loaded.value());
  return caf::none;
}

// The failure travels as a string, which needs no registration with CAF.
caf::error to_caf_error(const error& failure) {
  message_builder<schema::Failure> builder;
  write_failure(*builder, failure);
  return {1, error_category, caf::make_message(flatten_message(builder->asReader()))};
}

error from_caf_error(const caf::error& failure) {
  if (failure.category() == error_category && failure.context().match_elements<std::string>()) {
    const auto& bytes = failure.context().get_as<std::string>(0);
    return read_failure(*message_cast<schema::Failure>(unflatten_message(bytes)));
  }
  if (failure == caf::sec::request_timeout)
    return {errors::timeout, "no answer came in time"};
  if (failure == caf::sec::request_receiver_down)
    return {errors::unanswered, "the receiver of the request has stopped"};
  return {errors::internal, caf::to_string(failure)};
}

}  // namespace troupe

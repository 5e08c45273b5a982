#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "actors/gateway/router.hpp"
#include "engine/base/json_writer.hpp"
#include "engine/base/message.hpp"
#include "schema/metadata.capnp.h"

// What the endpoints that read and change metadata share.
namespace troupe {

/// For `router::add`. Reads come from this node's own state, so only changes heed these.
inline constexpr std::string_view timeout_parameters =
    "timeout master_timeout cluster_manager_timeout";

using change_builder = message_builder<schema::MetadataChange>;

/// A change that holds the request's `index`, wildcard options, timeouts and body.
[[nodiscard]] change_builder change_from(const request& in, resolve_options defaults = {});

using change_describer = std::function<void(json_writer&, schema::MetadataChanged::Reader)>;

/// Makes the change, then answers `acknowledged` and the members that `describe` writes.
void acknowledge(const services& node, change_builder change, const responder& out,
                 change_describer describe = {});

/// The indices whose metadata the request may read. They may be closed.
[[nodiscard]] std::vector<resolved_index> readable_indices(const cluster_state& state,
                                                           const request& in,
                                                           resolve_options defaults = {});

/// Answers with an object for each of the request's indices, holding what `describe` writes.
void describe_indices(const services& node, const request& in, const responder& out,
                      resolve_options defaults,
                      const std::function<void(json_writer&, const index_state&)>& describe);

void write_settings(json_writer& out, const settings& values, bool flat);
/// Writes the members `settings` and, with `include_defaults`, `defaults`.
void write_index_settings(json_writer& out, const index_state& index, const request& in);
/// Writes the alias as a member.
void write_alias(json_writer& out, const index_alias& alias);

/// Whether `patterns` select `name`: the last one that matches decides, and `-` excludes. No
/// patterns, and `_all`, select everything.
[[nodiscard]] bool is_selected(const std::vector<std::string>& patterns, std::string_view name);

}  // namespace troupe

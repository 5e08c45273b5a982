#pragma once

#include <memory>

#include "engine/fetch/term_vector_request.hpp"

namespace troupe {

class json_writer;
class mapping;
class view;
struct source_document;

/// Writes the value of `term_vectors`. No segment stores them: they come from analyzing the source
/// again, and their statistics from `documents`. Throws a 400 if the document does not fit.
void write_term_vectors(json_writer& out, const term_vector_request& request,
                        const source_document& document, std::shared_ptr<const mapping> fields,
                        const view& documents);

}  // namespace troupe

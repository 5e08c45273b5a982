#pragma once

#include <string>

namespace troupe {

/// A variant of Snowball's Portuguese that first drops case and accents.
void stem_brazilian(std::u32string& letters);

}  // namespace troupe

troupe_layer(base fmt::fmt simdjson::simdjson absl::strings absl::time absl::flat_hash_map
             absl::flat_hash_set Threads::Threads)

troupe_layer(storage xxhash)

troupe_layer(analysis ICU::uc hwy::hwy)

troupe_layer(mapping Boost::json)

troupe_layer(index zstd)

troupe_layer(query)

troupe_layer(search hwy::hwy_contrib)

troupe_layer(fetch)

troupe_layer(phases)

troupe_layer(base fmt::fmt simdjson::simdjson absl::strings absl::time absl::flat_hash_map
             absl::flat_hash_set Threads::Threads)

troupe_layer(storage xxhash)

troupe_layer(analysis ICU::uc ICU::i18n hwy::hwy re2 stemmer)

troupe_layer(mapping Boost::json)

troupe_layer(index zstd)

troupe_layer(query)

troupe_layer(search hwy::hwy_contrib)

troupe_layer(fetch)

troupe_layer(suggest)

troupe_layer(aggregate)

troupe_layer(phases)

find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

troupe_layer(runtime caf_core spdlog::spdlog)

troupe_layer(protocol)

troupe_layer(cluster)

troupe_layer(shard)

troupe_layer(search)

troupe_layer(jobs)

troupe_layer(gateway yaml-cpp ZLIB::ZLIB)

troupe_layer(cli)

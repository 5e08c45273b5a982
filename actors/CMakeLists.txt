find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)

troupe_layer(runtime caf_core caf_io OpenSSL::SSL spdlog::spdlog)

troupe_layer(protocol)

troupe_layer(cluster)

troupe_layer(shard)

troupe_layer(search)

troupe_layer(jobs)

troupe_layer(gateway ZLIB::ZLIB)

troupe_layer(cli)
set_source_files_properties(gateway/node_endpoints.cpp cli/command_line.cpp
                            PROPERTIES COMPILE_DEFINITIONS TROUPE_VERSION="${PROJECT_VERSION}")

add_executable(troupe main.cpp)
target_link_libraries(troupe PRIVATE mimalloc troupe_actors_cli)

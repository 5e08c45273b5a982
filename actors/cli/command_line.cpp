#include "actors/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "actors/cli/serve.hpp"

namespace troupe {

int run_command_line(int argc, char** argv) {
  CLI::App program{"Troupe, a search engine with Elasticsearch's REST API.", "troupe"};
  program.set_version_flag("--version", "troupe " TROUPE_VERSION);
  program.require_subcommand(1);
  program.option_defaults()->always_capture_default();

  serve_options options;
  CLI::App& serving = *program.add_subcommand("serve", "Run a node until SIGTERM or SIGINT.");
  serving.add_option("--data", options.data_path, "The data folder, made if missing")->required();
  serving.add_option("--port", options.port, "The HTTP port on loopback; 0 takes a free one");
  serving.add_option("--name", options.identity.name, "The node's name");
  serving.add_option("--cluster", options.identity.cluster_name, "The cluster's name");
  serving.add_option("--reported-version", options.identity.reported_version,
                     "The Elasticsearch version that clients are told");

  CLI11_PARSE(program, argc, argv)
  return serve(options);
}

}  // namespace troupe

#include "actors/cli/command_line.hpp"

int main(int argc, char** argv) {
  return troupe::run_command_line(argc, argv);
}

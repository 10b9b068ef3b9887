#pragma once

#include <span>
#include <string>

#include "frame/figure.hpp"

namespace rafter::bench {

struct NamedFigure {
  std::string benchmark;
  Figure figure;
};

std::string table_heading();
std::string table_row(const Figure& figure);

// The `rafter.peers` document.
std::string peers_json(std::span<const NamedFigure> figures);

}  // namespace rafter::bench

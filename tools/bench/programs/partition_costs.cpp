// Reads "PARTITIONER PARTS COLUMNS ROWS" and a cost for each tile, and prints each tile's part.

#include <iostream>
#include <iterator>

#include "tilewave/schedulers/partition/partition.hpp"

int main() try {
  std::string name;
  std::size_t parts = 0;
  tilewave::Size tiles;
  std::cin >> name >> parts >> tiles.width >> tiles.height;
  const std::vector<double> costs(std::istream_iterator<double>(std::cin), {});
  const std::vector<double> speeds(parts, 1);
  for (const int part :
       partition_tiles(tiles, costs, speeds, tilewave::partitioner_named(name)).owner) {
    std::cout << part << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Trains on the Ames table, saves and loads the model, and prices one house.
// Usage: house_prices examples/ames.csv.gz model.tabmlp

#include <tabmlp/tabmlp.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw tabmlp::UsageError("usage: house_prices DATA MODEL");
  const tabmlp::Table table = tabmlp::read_table(argv[1]);
  tabmlp::train(table, {.target = "Sale_Price", .preset = "fast"}).save(argv[2]);

  const tabmlp::Model model = tabmlp::Model::load(argv[2]);
  std::cout << "R2 on unseen houses: " << model.validation()->scores["r2"] << '\n';
  std::cout << "The first house: " << model.predict(table).values[0] << '\n';

  // Columns that are not set count as missing.
  tabmlp::RowPredictor house(model);
  house.set(house.column("Gr_Liv_Area"), 2200);
  house.set(house.column("Neighborhood"), "Gilbert");
  std::cout << "2,200 square feet in Gilbert: " << house.predict()[0] << '\n';
} catch (const tabmlp::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

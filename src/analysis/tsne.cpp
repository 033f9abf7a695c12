#include "analysis/tsne.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <utility>

#include "base/random.h"
#include "mlp/inference.h"

namespace tabmlp {
namespace {

// A point of the map. A complex number serves as a 2-D vector, since it has the arithmetic built
// in.
using Point = std::complex<float>;

constexpr double kPerplexity = 30;
// A group of points acts as one if its width divided by its distance is at most this.
constexpr float kAngle = 0.5F;
constexpr std::size_t kTaskRows = 96;  // the rows in one task of the thread pool

float squared(Point p) { return p.real() * p.real() + p.imag() * p.imag(); }

// Replaces the squared distances to one row's neighbours with the probabilities p(j|i). These are
// Gaussian weights that sum to 1, whose precision is found by bisection so that they have the
// wanted perplexity. That perplexity is lowered if there are few neighbours.
void weigh_neighbours(std::span<SparseEntry> neighbours) {
  const float nearest = std::ranges::min(neighbours, {}, &SparseEntry::value).value;
  const double target_entropy =
      std::log(std::min(kPerplexity, 1 + static_cast<double>(neighbours.size()) / 3));
  double low = -60;  // `low` and `high` bracket the logarithm of the precision.
  double high = 60;
  double total = 0;
  float precision = 0;
  for (int round = 0; round < 16; ++round) {
    precision = static_cast<float>(std::exp((low + high) / 2));
    total = 0;
    double moment = 0;
    for (const SparseEntry& entry : neighbours) {
      const float energy = std::min(precision * (entry.value - nearest), 80.F);
      const float weight = std::exp(-energy);
      total += weight;
      moment += weight * energy;
    }
    (std::log(total) + moment / total > target_entropy ? low : high) = (low + high) / 2;
  }
  for (SparseEntry& entry : neighbours) {
    entry.value = static_cast<float>(std::exp(-precision * (entry.value - nearest)) / total);
  }
}

// Returns each row's nearest neighbours [row][neighbour], as their row index and p(j|i).
Matrix<SparseEntry> find_neighbours(const Matrix<float>& points, std::size_t rows, ThreadPool& pool,
                                    const Context& context) {
  const int width = static_cast<int>(points.width);
  // Distances are computed as |a|^2 + |b|^2 - 2 a.b, so that a matrix product does most of the
  // work. The points are first centred and scaled, or that sum could lose its precision or
  // overflow.
  PaddedMatrix columns(width, static_cast<int>(rows));
  const auto transposed = columns.view();
  const double largest = std::max(
      1e-30F, std::abs(std::ranges::max(points.values, {}, [](float x) { return std::abs(x); })));
  std::vector<float> norms(rows);
  for (int j = 0; j < width; ++j) {
    double mean = 0;
    for (std::size_t row = 0; row < rows; ++row) mean += points[row][j] / static_cast<double>(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      transposed[j][row] = static_cast<float>((points[row][j] - mean) / largest);
      norms[row] += transposed[j][row] * transposed[j][row];
    }
  }
  Matrix<SparseEntry> neighbours(rows, std::min<std::size_t>(rows - 1, 3 * kPerplexity));
  pool.run(ceil_div(rows, kTaskRows), [&](std::size_t task, int /*thread*/) {
    context.throw_if_cancelled();
    const std::size_t first = task * kTaskRows;
    const std::size_t count = std::min(kTaskRows, rows - first);
    PaddedMatrix dots(count, static_cast<int>(rows));
    multiply({transposed.from(0, first), transposed, dots.view(), static_cast<int>(count),
              static_cast<int>(rows), width, true});
    std::vector<SparseEntry> others;
    for (std::size_t row = first; row < first + count; ++row) {
      const float* dot = dots.view()[row - first];
      others.clear();
      for (std::uint32_t other = 0; other < rows; ++other) {
        if (other != row) others.push_back({other, norms[row] + norms[other] - 2 * dot[other]});
      }
      std::ranges::partial_sort_copy(others, std::span(neighbours[row], neighbours.width), {},
                                     &SparseEntry::value, &SparseEntry::value);
      weigh_neighbours({neighbours[row], neighbours.width});
    }
  });
  return neighbours;
}

// Returns each row's non-zero joint probabilities, (p(j|i) + p(i|j)) / 2n.
std::vector<std::vector<SparseEntry>> symmetrise(const Matrix<SparseEntry>& neighbours,
                                                 std::size_t rows) {
  std::vector<std::vector<SparseEntry>> joint(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (const auto& [other, weight] : std::span(neighbours[row], neighbours.width)) {
      joint[row].push_back({other, weight / static_cast<float>(2 * rows)});
      joint[other].push_back({row, joint[row].back().value});
    }
  }
  for (std::vector<SparseEntry>& entries : joint) {
    std::ranges::sort(entries, {}, &SparseEntry::index);
    for (std::size_t i = 1; i < entries.size(); ++i) {
      if (entries[i].index == entries[i - 1].index)
        entries[i].value += std::exchange(entries[i - 1].value, 0);
    }
    std::erase_if(entries, [](const SparseEntry& entry) { return entry.value == 0; });
  }
  return joint;
}

// The Barnes-Hut tree, which approximates the repulsion from a distant group of points by that from
// their centre. Cells are stored in depth-first order, so a traversal needs no stack: it either
// steps into a cell or jumps past its descendants.
class QuadTree {
 public:
  // Takes a copy, because building the tree reorders the points.
  explicit QuadTree(std::vector<Point> points) { add(points); }

  struct Repulsion {
    Point force;
    // The sum of the Student-t kernel over all other points. It starts at -1 because the traversal
    // also meets the point itself, whose kernel is 1.
    float total = -1;
  };
  [[nodiscard]] Repulsion repel(Point point) const {
    Repulsion sum;
    for (std::size_t index = 0; index < cells_.size();) {
      const Cell& cell = cells_[index];
      const Point away = point - cell.centre;
      const float distance_squared = squared(away);
      if (distance_squared < cell.radius_squared) {
        ++index;
        continue;
      }
      const float kernel = 1 / (1 + distance_squared);
      sum.total += cell.count * kernel;
      sum.force += away * (cell.count * kernel * kernel);
      index = cell.end;
    }
    return sum;
  }

 private:
  struct Cell {
    Point centre;
    float count;
    float radius_squared;  // A point closer than this radius must visit the cell's children.
    std::uint32_t end;     // the index after the cell's last descendant
  };

  void add(std::span<Point> points) {
    Point low = points[0];
    Point high = low;
    Point sum;
    for (const Point p : points) {
      low = {std::min(low.real(), p.real()), std::min(low.imag(), p.imag())};
      high = {std::max(high.real(), p.real()), std::max(high.imag(), p.imag())};
      sum += p;
    }
    const std::size_t index = cells_.size();
    const auto count = static_cast<float>(points.size());
    cells_.push_back({sum / count, count, 0, 0});
    const Point middle = (low + high) / 2.F;
    const auto is_below = [&](Point p) { return p.imag() < middle.imag(); };
    const auto right = std::partition(points.begin(), points.end(),
                                      [&](Point p) { return p.real() < middle.real(); });
    const std::array bounds = {points.begin(), std::partition(points.begin(), right, is_below),
                               right, std::partition(right, points.end(), is_below), points.end()};
    // If every point falls in the last quarter, they coincide and the cell is a leaf.
    for (int quarter = 0; bounds[3] != points.begin() && quarter < 4; ++quarter) {
      const float side = std::max((high - low).real(), (high - low).imag());
      cells_[index].radius_squared = side * side / (kAngle * kAngle);
      if (bounds[quarter] != bounds[quarter + 1]) add({bounds[quarter], bounds[quarter + 1]});
    }
    cells_[index].end = static_cast<std::uint32_t>(cells_.size());
  }

  std::vector<Cell> cells_;
};

}  // namespace

Matrix<float> tsne(const Matrix<float>& points, int iterations, std::uint64_t seed,
                   ThreadPool& pool, const Context& context) {
  const std::size_t rows = points.values.size() / points.width;
  Matrix<float> map(rows, 2);
  if (rows < 2) return map;
  const auto joint = symmetrise(find_neighbours(points, rows, pool, context), rows);
  Random random(seed);
  for (float& x : map.values) x = static_cast<float>(1e-4 * random.normal());

  // This is scikit-learn's learning_rate="auto".
  const float learning_rate = std::max(50.F, static_cast<float>(rows) / 48);
  std::vector<Point> positions(rows);
  std::vector<Point> attractions(rows);
  std::vector<QuadTree::Repulsion> repulsions(rows);
  std::vector<float> velocities(2 * rows);
  std::vector<float> gains(2 * rows, 1);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    context.throw_if_cancelled();
    for (std::size_t row = 0; row < rows; ++row) positions[row] = {map[row][0], map[row][1]};
    const QuadTree tree(positions);
    pool.run(ceil_div(rows, kTaskRows), [&](std::size_t task, int /*thread*/) {
      for (std::size_t row = task * kTaskRows; row < std::min(rows, (task + 1) * kTaskRows);
           ++row) {
        repulsions[row] = tree.repel(positions[row]);
        Point attraction;
        for (const auto& [other, weight] : joint[row]) {
          const Point away = positions[row] - positions[other];
          attraction += away * (weight / (1 + squared(away)));
        }
        attractions[row] = attraction;
      }
    });
    double total = 1e-12;
    for (const QuadTree::Repulsion& repulsion : repulsions) total += repulsion.total;

    // Take a step of gradient descent with momentum and an adaptive gain for each coordinate.
    const bool early = 3 * iteration < iterations;
    for (std::size_t i = 0; i < 2 * rows; ++i) {
      const Point both = attractions[i / 2] * (early ? 12.F : 1.F) -
                         repulsions[i / 2].force / static_cast<float>(total);
      const float gradient = 4 * (i % 2 == 0 ? both.real() : both.imag());
      gains[i] = velocities[i] * gradient < 0 ? gains[i] + 0.2F : std::max(0.01F, gains[i] * 0.8F);
      velocities[i] = (early ? 0.5F : 0.8F) * velocities[i] - learning_rate * gains[i] * gradient;
      map.values[i] += velocities[i];
    }
  }
  return map;
}

}  // namespace tabmlp

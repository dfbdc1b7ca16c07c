#include "model/linear_refinement.h"

#include <cmath>
#include <vector>

namespace levnet {
namespace {

// A sum of products that carries its own rounding error (Ogita, Rump and Oishi's Dot2).
class AccurateSum {
 public:
  void add_product(double a, double b) {
    // Through fma, so that no compiler fuses this product into the sum below.
    const double product = std::fma(a, b, 0.0);
    const double next = sum_ + product;
    const double added = next - sum_;
    error_ += (sum_ - (next - added)) + (product - added) + std::fma(a, b, -product);
    sum_ = next;
  }

  double value() const { return sum_ + error_; }
  // What value() rounds away.
  double remainder() const { return (sum_ - value()) + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

}  // namespace

Vector refine_linear(const MatrixView& x, const VectorView& response, const VectorView& weights,
                     const MatrixView& root, Vector coefficients) {
  constexpr int kSteps = 2;
  Vector gradient(x.cols());
  for (int step = 0; step < kSteps; ++step) {
    std::vector<AccurateSum> sums(x.cols());
    for (Index i = 0; i < x.rows(); ++i) {
      AccurateSum residual;
      residual.add_product(response[i], 1);
      for (Index j = 0; j < x.cols(); ++j) {
        residual.add_product(x(i, j), -coefficients[j]);
      }
      AccurateSum weighted;
      weighted.add_product(weights[i], residual.value());
      weighted.add_product(weights[i], residual.remainder());
      for (Index j = 0; j < x.cols(); ++j) {
        sums[j].add_product(x(i, j), weighted.value());
        sums[j].add_product(x(i, j), weighted.remainder());
      }
    }
    for (Index j = 0; j < x.cols(); ++j) {
      gradient[j] = sums[j].value();
    }
    coefficients += root * (root.transpose() * gradient);
  }
  return coefficients;
}

}  // namespace levnet

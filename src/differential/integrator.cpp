#include "differential/integrator.h"

#include <Eigen/LU>
#include <cmath>

namespace levnet {
namespace {

constexpr int kMostColumns = 8;
// Bader and Deuflhard's counts, under which the rule damps the fastest modes.
constexpr int kStiffSubsteps[kMostColumns] = {2, 6, 10, 14, 22, 34, 50, 70};

// By the power method. Its first rounds only shed the units of the states.
double spectral_radius(const Matrix& jacobian) {
  constexpr int kRounds = 4;
  Vector v = Vector::LinSpaced(jacobian.rows(), 1, 2).cwiseSqrt();
  double product = 1;
  for (int round = -kRounds; round < kRounds && product > 0; ++round) {
    v = jacobian.lazyProduct(v).eval();
    const double size = v.cwiseAbs().maxCoeff();
    v /= size;
    product = round >= 0 || !(size > 0) ? product * size : 1;
  }
  return std::pow(product, 1.0 / kRounds);
}

}  // namespace

Integrator::Integrator(Rates& rates, Index n_states, const Vector& units, double tolerance,
                       Index budget, const Context& context)
    : rates_(rates),
      context_(context),
      units_(units),
      tolerance_(tolerance),
      budget_(budget),
      usual_columns_(std::clamp(static_cast<int>(1 - std::log10(tolerance) / 2), 3, 6)),
      peaks_(Matrix::Zero(1 + units.size(), n_states)),
      first_rates_(peaks_),
      rates_now_(peaks_),
      change_(peaks_),
      point_(peaks_),
      room_(peaks_),
      table_(kMostColumns) {}

// The ends are left out, so that a rate which switches there is taken on its inner side.
void Integrator::evaluate(double elapsed, const Matrix& y, Matrix& f) {
  const double margin = std::min(4 * kEpsilon * (std::abs(from_) + span_), span_ / 2);
  rates_.evaluate(from_ + std::clamp(elapsed, margin, span_ - margin), y.data(), f.data());
}

// An explicit step is stable only within a few of the shortest time constant. The implicit rule
// pays where that limits the step, and many such steps are left.
void Integrator::choose_rule(double elapsed, double step, const Matrix& y) {
  jacobian_ = rates_.jacobian(from_ + elapsed, y, first_rates_);
  const double radius = spectral_radius(jacobian_);
  stiff_ = jacobian_.allFinite() && radius * step > 2 && radius * (span_ - elapsed) > 30;
  // The sensitivities' rates depend on the states as stiffly as the states' own do. Differences
  // give that block well enough.
  couplings_.resize(stiff_ && y.rows() > 1 ? y.cols() : 0);
  for (Index j = 0; j < static_cast<Index>(couplings_.size()); ++j) {
    point_ = y;
    point_(0, j) += 1e-7 * (std::abs(y(0, j)) + 1e-4 * peaks_(0, j));
    evaluate(elapsed, point_, rates_now_);
    couplings_[j] = (rates_now_ - first_rates_) / (point_(0, j) - y(0, j));
    couplings_[j] = couplings_[j].array().isFinite().select(couplings_[j], 0);
    couplings_[j].row(0).setZero();
  }
}

// Solves (I - h J) x = rates_now_ for the states and then for their sensitivities, into room_.
void Integrator::solve_implicit(double h) {
  for (Index j = 0; j < static_cast<Index>(couplings_.size()); ++j) {
    rates_now_ += h * rates_now_.row(0).dot(inverse_.col(j)) * couplings_[j];
  }
  room_ = rates_now_.lazyProduct(inverse_);
}

int Integrator::substeps(int column) const {
  return stiff_ ? kStiffSubsteps[column] : 2 * (column + 1);
}

// Leaves the smoothed end of `count` substeps in point_.
void Integrator::midpoint(double elapsed, double step, int count, const Matrix& y) {
  const double h = step / count;
  const Index size = y.size();
  if (stiff_) {
    inverse_ = Matrix::Identity(y.cols(), y.cols()) - h * jacobian_;
    inverse_ = inverse_.partialPivLu().inverse().transpose();
  }
  change_.setZero();
  point_ = y;
  double* change = change_.data();
  double* point = point_.data();
  for (int k = 0; k <= count; ++k) {
    if (k > 0) {
      evaluate(elapsed + k * h, point_, rates_now_);
    }
    const double* f = (k > 0 ? rates_now_ : first_rates_).data();
    double* gap = rates_now_.data();
    for (Index i = 0; i < size; ++i) {
      gap[i] = h * f[i] - change[i];
    }
    if (stiff_) {
      solve_implicit(h);
      gap = room_.data();
    }
    // At the end this is the smoothing step.
    const double weight = k == 0 || k == count ? 1 : 2;
    const double kept = k == count ? 0 : 1;
    for (Index i = 0; i < size; ++i) {
      change[i] = kept * change[i] + weight * gap[i];
      point[i] += change[i];
    }
  }
}

// The states have no known units, so each is held to its own size, down to a small share of its
// peak and to the rounding of the largest. A sensitivity needs fewer digits.
double Integrator::error_of(const Matrix& y, const Matrix& better, const Matrix& worse,
                            Index rows) const {
  constexpr double kPeakShare = 1e-4;
  constexpr double kLooser = 30;
  double worst = 0;
  for (Index d = 0; d < rows; ++d) {
    double largest = 0;
    for (Index i = 0; i < y.cols(); ++i) {
      largest = std::max({largest, peaks_(d, i), std::abs(better(d, i))});
    }
    for (Index i = 0; i < y.cols(); ++i) {
      const double own = std::max(std::abs(y(d, i)), std::abs(better(d, i)));
      const double size = d == 0 ? own + kPeakShare * peaks_(0, i)
                                 : kLooser * (own + peaks_(d, i)) + units_[d - 1] * peaks_(0, i);
      const double gap = std::abs(better(d, i) - worse(d, i));
      if (!(gap < kInfinity)) {
        return kInfinity;
      }
      worst = gap > 0 ? std::max(worst, gap / (tolerance_ * size + kEpsilon * largest)) : worst;
    }
  }
  return worst;
}

// Aitken and Neville's table in h^2. Its last entry ends in point_.
Integrator::Try Integrator::try_step(double elapsed, double step, const Matrix& y) {
  Try last = {kInfinity, 0};
  double wobble = 0;
  for (int k = 0; k < usual_columns_ + 2; ++k) {
    midpoint(elapsed, step, substeps(k), y);
    // The smoothing step should shrink with h^2. It does not where the substeps hop to and fro over
    // a kink in a rate, and the table may then agree on a wrong value.
    const double wobbled = wobble;
    wobble = stiff_ ? 0 : error_of(y, point_, room_ = point_ - change_, 1);
    const bool settling = wobble < 100 || wobble < 0.9 * wobbled;
    for (int j = 0; j < k; ++j) {
      const double ratio = static_cast<double>(substeps(k)) / substeps(k - 1 - j);
      table_[j].swap(point_);
      point_ = table_[j] + (table_[j] - point_) / (ratio * ratio - 1);
    }
    table_[k] = point_;
    if (k > 0) {
      const double before = last.error;
      last = {std::max(error_of(y, point_, table_[k - 1], y.rows()), settling ? 0.0 : 2.0), k + 1};
      if (last.error <= 1 || last.error == kInfinity || (k > 2 && last.error > before / 4)) {
        break;
      }
    }
  }
  return last;
}

// Of the step, towards one that takes the usual columns.
double Integrator::growth(const Try& last) const {
  if (last.error > 1) {
    return last.error == kInfinity ? 0.1 : 0.3;
  }
  const double within_order = 0.9 * std::pow(last.error + 1e-10, -1.0 / (2 * last.columns - 1));
  return std::min(within_order * std::pow(1.5, usual_columns_ - last.columns), 10.0);
}

// Tries ever shorter steps until one is good. It gives that one's length, or 0 if there is none.
double Integrator::take_step(double elapsed, Matrix& y) {
  const double left = span_ - elapsed;
  while (--budget_ >= 0) {
    const double step = step_ > left ? left : std::min(step_, left / 2);
    if (stiff_ || 3 * step < left) {
      choose_rule(elapsed, step, y);
    }
    const Try last = try_step(elapsed, step, y);
    const double next = step * growth(last);
    // A jump in a rate never meets the tolerance, and a step this short crosses it harmlessly.
    const bool shortest = step < 1e-13 * elapsed + 1e-25 * span_;
    if (shortest && last.error == kInfinity) {
      break;
    }
    if (last.error <= 1 || shortest) {
      // A step that was cut short by a stop says nothing against a longer one.
      const bool cut_short = next > step && step_ < kInfinity;
      step_ = last.error > 1 ? step : std::max(next, cut_short ? step_ : 0);
      y = point_;
      return step;
    }
    step_ = next;
  }
  return 0;
}

bool Integrator::advance(double from, double to, Matrix& y) {
  from_ = from;
  span_ = to - from;
  for (double elapsed = 0; elapsed < span_;) {
    context_.checkpoint();
    peaks_ = peaks_.cwiseMax(y.cwiseAbs());
    evaluate(elapsed, y, first_rates_);
    const double step = first_rates_.allFinite() && y.allFinite() ? take_step(elapsed, y) : 0;
    if (step == 0) {
      return false;
    }
    elapsed = step == span_ - elapsed ? span_ : elapsed + step;
  }
  return true;
}

}  // namespace levnet

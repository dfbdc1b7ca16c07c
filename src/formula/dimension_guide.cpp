#include "formula/dimension_guide.h"

#include <Eigen/LU>
#include <map>
#include <string_view>

#include "tape/forward_sweep.h"

namespace levnet {
namespace {

// Calls visit(leaf) for each parameter that is a term of node i, or a constant multiple of one.
template <typename Visit>
void for_terms(const Tape& tape, Index i, double factor, const Visit& visit) {
  const Node& node = tape[i];
  const auto is_constant = [&](int k) {
    return tape[node.operands[k]].operation == Operation::kConstant;
  };
  if (node.operation == Operation::kAdd || node.operation == Operation::kSubtract) {
    for_terms(tape, node.operands[0], factor, visit);
    for_terms(tape, node.operands[1], node.operation == Operation::kAdd ? factor : -factor, visit);
  } else if (node.operation == Operation::kMultiply && (is_constant(0) || is_constant(1))) {
    const int k = is_constant(0) ? 0 : 1;
    for_terms(tape, node.operands[1 - k], factor * tape[node.operands[k]].constant, visit);
  } else {
    visit(i, factor);
  }
}

// The exponent of exp(x) or of c^x with the logarithm of that base, or no node.
std::pair<Index, double> exponent_of(const Tape& tape, const Node& node) {
  if (node.unary != nullptr && node.unary->kernel == &Kernels::exp) {
    return {node.operands[0], 1};
  }
  if (node.operation == Operation::kPower && tape[node.operands[0]].constant > 0) {
    return {node.operands[1], std::log(tape[node.operands[0]].constant)};
  }
  return {Node::kNone, 0};
}

class DimensionGuide final : public Guide {
 public:
  DimensionGuide(const Sample& sample, const DifferentialPredictor& formula)
      : Guide(sample),
        formula_(formula),
        system_(formula.system()),
        n_parameters_(formula.n_parameters()),
        unknown_(n_parameters_, -1),
        kinds_(n_parameters_, Kind::kAmount) {
    set_roles(std::vector<Role>(n_parameters_, Role::kOther));
    n_unknowns_ = system_.n_states;
    read_parameters(*system_.program);
    read_parameters(formula.output());
    for (Index row = 0; row < sample.n_rows(); ++row) {
      const auto [peak, is_new] = peaks_.try_emplace(formula.response(row), row);
      peak->second =
          std::abs(sample.y[row]) > std::abs(sample.y[peak->second]) ? row : peak->second;
      const double elapsed = formula.time(row) - system_.courses.starts[0];
      shortest_ = elapsed > 0 ? std::min(shortest_, elapsed) : shortest_;
      longest_ = std::max(longest_, elapsed);
    }
  }

  bool is_rough() const override { return false; }
  // These guesses are seldom far out, and each costs an integration.
  Effort effort() const override { return {8, 1, 0.25, 2e10}; }

  // An oscillation that is out of step fits worse than a flat line, but not over its first turn.
  std::vector<Sample> openings() const override {
    std::vector<Sample> parts;
    for (const double share : {1.0 / 16, 1.0 / 8, 1.0 / 4, 1.0 / 2}) {
      std::vector<Index> rows;
      for (Index row = 0; row < sample().n_rows(); ++row) {
        if (formula_.time(row) - system_.courses.starts[0] <= share * longest_) {
          rows.push_back(row);
        }
      }
      if (static_cast<Index>(rows.size()) >= 2 * n_parameters_) {
        parts.push_back(sample().on_rows(rows));
      }
    }
    return parts;
  }

  void complete(Vector& theta, Random& random) override {
    random_ = &random;
    for (const Index j : nonlinear()) {
      if (std::isnan(theta[j]) && kinds_[j] == Kind::kOrder) {
        theta[j] = within_bounds(j, 1.3 * random.factor(0.2), random);
      }
    }
    theta_ = theta;
    doubt_ = random.between(0.5, 2.5);
    // What no equation settles is near 1.
    constexpr double kFaint = 1e-6;
    normal_ = kFaint * Matrix::Identity(n_unknowns_ + 1, n_unknowns_ + 1);
    for (Index k = 0; k < n_unknowns_; ++k) {
      normal_(k, n_unknowns_) = kFaint * doubt_ * random.bell();
    }
    match_rates();
    for (const auto& [response, row] : peaks_) {
      match_output(row);
    }
    const Matrix inverse =
        Matrix(normal_.topLeftCorner(n_unknowns_, n_unknowns_)).partialPivLu().inverse();
    const Vector logs = -inverse.lazyProduct(normal_.col(n_unknowns_).head(n_unknowns_));
    for (const Index j : nonlinear()) {
      if (std::isnan(theta[j])) {
        const double own = unknown_[j] < 0 ? 0 : logs[unknown_[j]];
        theta[j] = within_bounds(j, kinds_[j] == Kind::kLogarithm ? own : std::exp(own), random);
      }
    }
  }

 private:
  // A parameter has a size, or is the logarithm of one, or is the power of one.
  enum class Kind { kAmount, kLogarithm, kOrder };

  // The elements of an indexed parameter share an unknown.
  void read_parameters(const Program& program) {
    const Tape& tape = program.tape;
    const auto mark = [&](Index leaf, Kind kind) {
      for (const Index j : program.parameters[leaf]) {
        if (j < n_parameters_) {
          kinds_[j] = kind;
        }
      }
    };
    std::vector<char> in_power(tape.size());
    for (Index i = 0; i < tape.size(); ++i) {
      const std::vector<Index>& own = program.parameters[i];
      if (!own.empty() && own.back() < n_parameters_ && unknown_[own[0]] < 0) {
        for (const Index j : own) {
          unknown_[j] = n_unknowns_;
        }
        ++n_unknowns_;
      }
      if (const Index exponent = exponent_of(tape, tape[i]).first; exponent != Node::kNone) {
        for_terms(tape, exponent, 1, [&](Index term, double) { mark(term, Kind::kLogarithm); });
      } else if (tape[i].operation == Operation::kPower) {
        in_power[tape[i].operands[1]] = 1;
      }
    }
    tape.spread_down(in_power);
    for (Index i = 0; i < tape.size(); ++i) {
      if (in_power[i] != 0) {
        mark(i, Kind::kOrder);
      }
    }
  }

  // A *size* is a logarithm, as the weights of the unknowns and then a constant. That of 0 is not
  // finite, and asks for nothing.
  Vector size_of(double value) const {
    Vector size = Vector::Zero(n_unknowns_ + 1);
    size[n_unknowns_] = std::log(std::abs(value));
    return size;
  }

  Vector unknown(Index k) const { return Vector::Unit(n_unknowns_ + 1, k); }

  void match(const Vector& a, const Vector& b, double doubt) {
    Vector gap = a - b;
    gap[n_unknowns_] += doubt * random_->bell();
    if (gap.allFinite()) {
      normal_ += gap.lazyProduct(gap.transpose()) / (doubt * doubt);
    }
  }

  Vector like_sizes(const Vector& a, const Vector& b) {
    match(a, b, doubt_);
    return !a.allFinite() ? b : !b.allFinite() ? a : Vector((a + b) / 2);
  }

  // One row of a tape, with the `sizes` of its nodes so far. Those that are not `open` have values.
  struct Reading {
    const Tape& tape;
    ForwardSweep sweep;
    std::vector<Index> parameters;
    std::vector<char> open;
    std::vector<Vector> sizes;
  };

  void read(Reading& reading, const Matrix& columns, Index row) {
    const Tape& tape = reading.tape;
    reading.sweep.enter(columns, row, theta_, {});
    for (Index i = 0; i < tape.size(); ++i) {
      const Node& node = tape[i];
      const double j = !node.holds_parameters() ? -1
                       : node.by_row            ? columns(row, node.position)
                                                : static_cast<double>(node.position);
      reading.parameters.push_back(std::isnan(j) ? -1 : static_cast<Index>(j));
      reading.open.push_back(static_cast<char>(
          j >= 0 && (reading.sweep.moves(i) || std::isnan(*reading.sweep.number(i)))));
    }
    tape.spread_up(reading.open);
    for (Index i = 0; i < tape.size(); ++i) {
      if (reading.open[i] == 0) {
        reading.sizes.push_back(size_of(*reading.sweep.number(i)));
      } else if (reading.parameters[i] >= 0) {
        reading.sizes.push_back(leaf_size(reading.parameters[i]));
      } else {
        reading.sizes.push_back(operation_size(reading, tape[i]));
      }
    }
  }

  Vector leaf_size(Index j) const {
    if (j < n_parameters_) {
      return kinds_[j] == Kind::kLogarithm ? size_of(1) : unknown(unknown_[j]);
    }
    return j < n_parameters_ + system_.n_states ? unknown(j - n_parameters_)
                                                : size_of(longest_ / 3);
  }

  // Of an exponential. A term of the exponent is known, or is a logarithm, or else is about 1.
  Vector exponential_size(const Reading& reading, Index exponent, double base) {
    Vector size = size_of(1);
    for_terms(reading.tape, exponent, base, [&](Index term, double factor) {
      const Index j = reading.parameters[term];
      if (reading.open[term] == 0) {
        size[n_unknowns_] += factor * *reading.sweep.number(term);
      } else if (j >= 0 && j < n_parameters_ && kinds_[j] == Kind::kLogarithm) {
        size += factor * unknown(unknown_[j]);
      } else {
        match(reading.sizes[term], size_of(1 / factor), doubt_);
      }
    });
    return size;
  }

  Vector operation_size(const Reading& reading, const Node& node) {
    const auto of = [&](int k) -> const Vector& { return reading.sizes[node.operands[k]]; };
    const auto value = [&](int k) { return *reading.sweep.number(node.operands[k]); };
    const auto is_known = [&](int k) { return reading.open[node.operands[k]] == 0; };
    if (const auto [exponent, base] = exponent_of(reading.tape, node); exponent != Node::kNone) {
      return exponential_size(reading, exponent, base);
    }
    switch (node.operation) {
      case Operation::kMultiply:
        return of(0) + of(1);
      case Operation::kDivide:
        return of(0) - of(1);
      case Operation::kPower:
        return is_known(1) ? Vector(value(1) * of(0)) : of(0);
      case Operation::kChoose:
        return is_known(0) ? of(value(0) != 0 ? 1 : 2) : like_sizes(of(1), of(2));
      case Operation::kUnary:
        return function_size(*node.unary, of(0));
      default:
        const Vector both = like_sizes(of(0), of(1));
        return node.binary != nullptr && node.binary->left == nullptr ? size_of(1) : both;
    }
  }

  Vector function_size(const Unary& function, const Vector& argument) {
    const std::string_view name = function.name;
    if (name == "sqrt" || name == "abs" || name == ".positive") {
      return name == "sqrt" ? Vector(argument / 2) : argument;
    }
    // A logarithm is often of a ratio, but need not be.
    match(argument, size_of(1), function.shape == Shape::kScaleFree ? 4 * doubt_ : doubt_);
    return size_of(1);
  }

  void match_rates() {
    const Courses& courses = system_.courses;
    const Index row = random_->below(sample().n_rows());
    const auto course = static_cast<Index>(formula_.course(row));
    const Index first = courses.firsts[course];
    const Index segment = first + random_->below(courses.firsts[course + 1] - first);
    const Tape& tape = system_.program->tape;
    Reading reading = {tape, {tape, n_parameters_, 1}, {}, {}, {}};
    read(reading, courses.columns, segment);
    // The errors of many rates average out, so the time has one of its own.
    Vector time = size_of(longest_ * std::pow(shortest_ / longest_, random_->uniform()));
    time[n_unknowns_] += doubt_ * random_->bell();
    for (Index i = 0; i < system_.n_states; ++i) {
      match(reading.sizes[tape.results()[i]], unknown(i) - time, doubt_);
      match(reading.sizes[tape.results()[system_.n_states + i]], unknown(i), doubt_ / 2);
      match(size_of(courses.doses.col(i).cwiseAbs().maxCoeff()), unknown(i), doubt_ / 2);
    }
  }

  // The response may be the logarithm of what has a size.
  void match_output(Index row) {
    const Tape& tape = formula_.output().tape;
    Reading reading = {tape, {tape, n_parameters_, 1}, {}, {}, {}};
    read(reading, formula_.columns(), row);
    Index i = tape.result();
    while (tape[i].operation == Operation::kChoose && reading.open[tape[i].operands[0]] == 0) {
      i = tape[i].operands[*reading.sweep.number(tape[i].operands[0]) != 0 ? 1 : 2];
    }
    const Unary* outer = tape[i].unary;
    if (outer != nullptr && outer->inverse != nullptr && outer->shape == Shape::kScaleFree) {
      double largest = -kInfinity;
      for (Index other = 0; other < sample().n_rows(); ++other) {
        const bool alike = formula_.response(other) == formula_.response(row);
        largest = alike ? std::max(largest, sample().y[other]) : largest;
      }
      match(reading.sizes[tape[i].operands[0]], size_of(outer->inverse(largest)), doubt_ / 4);
    } else {
      match(reading.sizes[i], size_of(sample().y[row]), doubt_ / 4);
    }
  }

  const DifferentialPredictor& formula_;
  const System& system_;
  Index n_parameters_;
  // The unknowns are the sizes of the states, and then of the parameters.
  Index n_unknowns_ = 0;
  std::vector<Index> unknown_;
  std::vector<Kind> kinds_;
  // For each response, the row where it is largest.
  std::map<double, Index> peaks_;
  double shortest_ = kInfinity;
  double longest_ = 0;

  // The guess in the making: its normal equations, and the usual error of one equation.
  Vector theta_;
  Matrix normal_;
  double doubt_ = 1;
  Random* random_ = nullptr;
};

}  // namespace

std::unique_ptr<Guide> dimension_guide(const Sample& sample, const DifferentialPredictor& formula) {
  return std::make_unique<DimensionGuide>(sample, formula);
}

}  // namespace levnet

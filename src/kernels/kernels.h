// The vectorised inner loops, in one version per instruction set. They use no Eigen: its
// templates cannot be compiled for several instruction sets in one library.
// Every count of rows is a multiple of kPadding.

#ifndef LEVNET_KERNELS_KERNELS_H_
#define LEVNET_KERNELS_KERNELS_H_

#include <vector>

#include "kernels/panel.h"

// MinGW does not align spilled AVX registers, so Windows keeps to the portable kernels.
#if defined(__x86_64__) && !defined(_WIN32)
#define LEVNET_WIDE_KERNELS
#endif

namespace levnet {

// f_k(x) = sum_{j < n_direct} d_kj x_j + sum_h v_hk a_h, where a_h = tanh(w_h'x) and x holds the
// constant too. The units see the first n_inputs columns of x. Any further ones are direct terms.
// The parameters are d_k for each output in turn, then v_h and w_h for each unit in turn.
//
// A second layer b_g = tanh(u_g0 + sum_h u_gh a_h) takes the place of a in the outputs. The first
// layer then has no v_h, and v_g and u_g follow for each unit of the second.
struct NetworkShape {
  Index n_inputs;
  Index n_direct;
  Index n_hidden;
  Index n_outputs;
  Index n_second;

  Index n_columns() const { return n_direct > n_inputs ? n_direct : n_inputs; }
  // Activations are held in this order too.
  Index n_units() const { return n_hidden + n_second; }
  // Where a unit's parameters start, and where w_h does.
  Index unit(Index h) const { return n_outputs * n_direct + h * (n_outward() + n_inputs); }
  Index input_weights(Index h) const { return unit(h) + n_outward(); }
  // Where v_g starts, and where u_g does.
  Index second_unit(Index g) const { return unit(n_hidden) + g * (n_outputs + 1 + n_hidden); }
  Index second_weights(Index g) const { return second_unit(g) + n_outputs; }
  Index n_parameters() const { return second_unit(n_second); }

 private:
  Index n_outward() const { return n_second > 0 ? 0 : n_outputs; }
};

// A network on one block of rows.
struct NetworkBlock {
  NetworkShape shape;
  const double* theta;
  ConstPanel inputs;
  Index rows;
};

// A column that is the product of two in a panel of factors.
struct FactorPair {
  Index first;
  Index second;
};

struct FactorPairs {
  const FactorPair* data;
  Index count;
};

constexpr Index kSparePairs = 2;
constexpr Index kProductColumns = 4;

struct Kernels {
  const char* name;

  void (*network_forward)(const NetworkBlock& block, Panel activations, Panel outputs);
  // Row i is the gradient of sum_k mix[i, k] f_k.
  void (*network_jacobian)(const NetworkBlock& block, ConstPanel activations, ConstPanel mix,
                           Panel jacobian);
  // Adds Z'f_vv, where f_vv is the second derivative of the one scaled output along `direction`.
  // Two layers need `room`, with two columns for each unit.
  void (*network_bend)(const NetworkBlock& block, ConstPanel activations, const double* scale,
                       const double* direction, Panel room, double* sum);
  // out = (x[, 0:columns] weights) (1 - activation^2), where the weights lie `step` apart.
  void (*pass_back)(Index rows, ConstPanel x, Index columns, const double* weights, Index step,
                    const double* activation, double* out);

  // Adds the lower triangle of z'z. Both panels need three spare columns, and `sum` three spare
  // rows; those, and the entries just above the diagonal, are scratch.
  void (*add_gram)(Index rows, ConstPanel z, Index columns, Panel sum);
  // Copies z, whose entries are of order 1, to single precision, and adds z'residuals to `descent`.
  void (*narrow)(Index rows, ConstPanel z, Index columns, const double* residuals,
                 PanelOf<float> narrowed, double* descent);
  void (*add_single_gram)(Index rows, PanelOf<const float> z, Index columns, Panel sum);
  // Adds the product of the transposed panel of `many` and the panel of `few`. `sum` has padded
  // rows and kSparePairs spare columns, and `room` has kPadding more columns than that.
  template <typename Scalar>
  using AddPairProducts = void (*)(Index rows, PanelOf<const Scalar> factors, FactorPairs many,
                                   FactorPairs few, PanelOf<Scalar> room, Panel sum);
  AddPairProducts<double> add_pair_products;
  AddPairProducts<float> add_single_pair_products;
  // Copies factors, which are of order 1, to single precision.
  void (*narrow_factors)(Index rows, ConstPanel factors, Index columns, PanelOf<float> narrowed);
  // out -= a[, 0:depth] b, for kProductColumns columns.
  void (*subtract_product)(Index rows, ConstPanel a, Index depth, ConstPanel b, Panel out);
  // sum += b[, 0:columns]' a
  void (*add_dots)(Index rows, const double* a, ConstPanel b, Index columns, double* sum);
  // Adds the squared norm of each row of z b[, columns]. If `upper`, b is upper triangular.
  void (*add_squared_norms)(Index rows, ConstPanel z, Index depth, ConstPanel b, Range columns,
                            bool upper, double* sum);

  // The factorisations advance by a range of columns, which starts at a multiple of kPadding.
  // Overwrites the lower triangle of A with L, where LL' = A. False unless A is positive definite.
  bool (*cholesky)(Panel lower, Index order, Range columns);
  // x becomes (LL')^-1 x, given the reciprocals of L's diagonal. Both are padded with zeros.
  void (*substitute)(ConstPanel lower, Index order, const double* reciprocals, double* x);
  // Turns `upper`, which starts as the identity, into the transposed inverse of L.
  void (*invert)(ConstPanel lower, Range columns, Panel upper);
  // Householder update: LL' becomes LL' + z'z, and z, which has spare columns, is destroyed.
  void (*absorb)(Index rows, Panel z, Panel lower, Index order, Range columns);

  double (*dot)(Index rows, const double* a, const double* b);
  // (a, b) becomes (a cosine - b sine, a sine + b cosine).
  void (*rotate)(Index rows, double cosine, double sine, double* a, double* b);

  // Right to about two units in the last place, and NaN outside the domain. A zero has no sign.
  using OfEach = void (*)(Index rows, const double* x, double* out);
  OfEach exp;
  OfEach expm1;
  OfEach log;
  OfEach log1p;
  OfEach reciprocal_root;
  // These two are for x >= 0. Mills's ratio is the normal distribution's upper tail over its
  // density.
  OfEach mills_ratio;
  OfEach arccotangent;
  // y log(y / m) - gap, which keeps the digits of the gap y - m however small that is. It is NaN
  // for a negative mean, and for a mean of 0 unless y is 0 too.
  void (*divergence)(Index rows, const double* y, const double* means, const double* gaps,
                     double* out);
  // It keeps a NaN.
  void (*at_least)(Index rows, const double* x, double least, double* out);
  void (*swap_where_negative)(Index rows, const double* test, double* a, double* b);

  // `out` may be one of the operands.
  using OfPairs = void (*)(Index rows, const double* a, const double* b, double* out);
  OfPairs add;
  OfPairs subtract;
  OfPairs multiply;
  OfPairs divide;
  // The chain rule's product: it is 0 where either factor is, whatever the other.
  OfPairs chain;
  // These two add to `out`.
  OfPairs add_chained;
  void (*add_scaled)(Index rows, double factor, const double* x, double* out);
  void (*fill)(Index rows, double value, double* out);
};

const Kernels& portable_kernels();
#ifdef LEVNET_WIDE_KERNELS
const Kernels& avx2_kernels();
const Kernels& avx512_kernels();
#endif

// The versions that this processor runs, fastest first.
std::vector<const Kernels*> supported_kernels();

}  // namespace levnet

#endif  // LEVNET_KERNELS_KERNELS_H_

#ifndef LEVNET_KERNELS_SIMD_TABLE_H_
#define LEVNET_KERNELS_SIMD_TABLE_H_

#include "kernels/kernels.h"
#include "kernels/simd_arithmetic.h"
#include "kernels/simd_functions.h"
#include "kernels/simd_layers.h"
#include "kernels/simd_products.h"
#include "kernels/simd_single.h"
#include "kernels/simd_triangles.h"

namespace levnet {
namespace {

constexpr Kernels kernel_table(const char* name) {
  Kernels table{};
  table.name = name;
  table.network_forward = network_forward;
  table.network_jacobian = network_jacobian;
  table.network_bend = network_bend;
  table.pass_back = pass_back;
  table.add_gram = add_gram<double>;
  table.narrow = narrow;
  table.add_single_gram = add_gram<float>;
  table.add_pair_products = add_pair_products<double>;
  table.add_single_pair_products = add_pair_products<float>;
  table.narrow_factors = narrow_factors;
  table.subtract_product = subtract_panel_product;
  table.add_dots = add_dots;
  table.add_squared_norms = add_squared_norms;
  table.cholesky = cholesky;
  table.substitute = substitute;
  table.invert = invert;
  table.absorb = absorb;
  table.dot = dot;
  table.rotate = rotate;
  table.exp = of_each<exp_of>;
  table.expm1 = of_each<expm1_of>;
  table.log = of_each<log_of>;
  table.log1p = of_each<log1p_of>;
  table.reciprocal_root = of_each<reciprocal_root_of>;
  table.mills_ratio = of_each<mills_ratio_of>;
  table.arccotangent = of_each<arccotangent_of>;
  table.divergence = divergence;
  table.at_least = at_least;
  table.swap_where_negative = swap_where_negative;
  table.add = of_pairs<sum_of>;
  table.subtract = of_pairs<difference_of>;
  table.multiply = of_pairs<product_of>;
  table.divide = of_pairs<quotient_of>;
  table.chain = of_pairs<chained_of>;
  table.add_chained = add_chained;
  table.add_scaled = add_scaled;
  table.fill = fill;
  return table;
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_TABLE_H_

#include "objective/pair_products.h"

#include <type_traits>
#include <utility>
#include <vector>

#include "loss/column.h"
#include "predictor/layers.h"

namespace levnet {
namespace {

// The place of a pair among all those of two lists or, if `unordered`, of one list with itself.
Index pair_index(Index a, Index b, Index n_second, bool unordered) {
  const Index high = std::max(a, b);
  return unordered ? high * (high + 1) / 2 + std::min(a, b) : a * n_second + b;
}

template <typename Factors>
std::vector<FactorPair> list_pairs(Index n_first, Index n_second, bool unordered,
                                   const Factors& factors) {
  std::vector<FactorPair> pairs;
  for (Index a = 0; a < n_first; ++a) {
    for (Index b = 0; b < (unordered ? a + 1 : n_second); ++b) {
      pairs.push_back(factors(a, b));
    }
  }
  return pairs;
}

// Each pair is the product of two factors. These are the inputs, the activations, a column of ones,
// and the slopes. With one output, slope a is d_a sqrt(W). With more, they are u, -u and the
// diagonal of W, as Loss::inform() gives them, and then d_a' W d_b itself for each hidden unit a.
class PairProducts final : public NormalEquations {
 public:
  PairProducts(const NetworkPredictor& predictor, const Loss& loss, const Context& context)
      : predictor_(predictor),
        loss_(loss),
        context_(context),
        shape_(predictor.network().shape()),
        layers_(layers_of(shape_)),
        ones_(shape_.n_columns() + shape_.n_units()),
        n_slopes_(shape_.n_outputs == 1 ? shape_.n_units() + 1 : coupling(shape_.n_units(), 0)),
        slopes_(row_block(n_slopes_)),
        scores_(row_block(shape_.n_units() + shape_.n_outputs)) {
    lay_out_blocks();
  }

  void form(const Evaluation& at, Range observations, bool single, Matrix& gram,
            Vector& descent) override {
    sums_.setZero();
    layered_descent_.setZero(shape_.n_parameters());
    if (single) {
      add_rows(at, observations, singles_, context_.kernels().add_single_pair_products);
    } else {
      add_rows(at, observations, doubles_, context_.kernels().add_pair_products);
    }
    const int* place = places_.data();
    for (Index j = 0; j < descent.size(); ++j) {
      for (Index i = j; i < descent.size(); ++i) {
        gram(i, j) = sums_[*place++];
      }
    }
    Index next = 0;
    for (const Layer& layer : layers_) {
      for (Index a = 0; a < layer.units.size(); ++a) {
        for (Index j = 0; j < layer.n_sources(); ++j) {
          descent[layer.parameter(a, j)] = layered_descent_[next++];
        }
      }
    }
  }

 private:
  // The kernel keeps the panel of `few`, and passes `many` by it.
  struct Block {
    std::vector<FactorPair> many;
    std::vector<FactorPair> few;
    Index first_sum;
  };

  Index slope_factor(Index slope) const { return ones_ + 1 + slope; }
  Index source_factor(const Layer& layer, Index j) const {
    return j < layer.n_inputs ? j : shape_.n_columns() + layer.below.first + j - layer.n_inputs;
  }
  // The slope d_a' W d_b of hidden unit a and any unit b.
  Index coupling(Index a, Index b) const {
    return 3 * shape_.n_outputs + a * (shape_.n_units() + shape_.n_outputs) + b;
  }

  // Unit a is in b's layer and not before it, or in a lower layer.
  FactorPair unit_factors(Index a, Index b) const {
    const Index count = shape_.n_outputs;
    if (count == 1) {
      return {slope_factor(a), slope_factor(b)};
    }
    if (a < shape_.n_units()) {
      return {slope_factor(coupling(a, b)), ones_};
    }
    const Index k = a - shape_.n_units();
    const Index l = b - shape_.n_units();
    return k == l ? FactorPair{slope_factor(2 * count + k), ones_}
                  : FactorPair{slope_factor(k), slope_factor(count + l)};
  }

  void lay_out_blocks() {
    const Index order = shape_.n_parameters();
    places_.resize(order * (order + 1) / 2);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        add_block(layers_[i], layers_[j]);
      }
    }
  }

  void add_block(const Layer& lower, const Layer& upper) {
    const bool same = &lower == &upper;
    Block block = {list_pairs(lower.units.size(), upper.units.size(), same,
                              [&](Index a, Index b) {
                                return unit_factors(lower.units.first + a, upper.units.first + b);
                              }),
                   list_pairs(lower.n_sources(), upper.n_sources(), same,
                              [&](Index j, Index k) {
                                return FactorPair{source_factor(lower, j), source_factor(upper, k)};
                              }),
                   sums_.size()};
    const bool many_units = block.many.size() >= block.few.size();
    if (!many_units) {
      std::swap(block.many, block.few);
    }
    const Index stride = padded(static_cast<Index>(block.many.size()));
    const auto n_few = static_cast<Index>(block.few.size());
    place_sums(lower, upper, block.first_sum, many_units ? 1 : stride, many_units ? stride : 1);
    sums_.resize(block.first_sum + stride * (n_few + kSparePairs));
    n_room_ = std::max(n_room_, n_few + kSparePairs + kPadding);
    blocks_.push_back(std::move(block));
  }

  void place_sums(const Layer& lower, const Layer& upper, Index first_sum, Index units_step,
                  Index sources_step) {
    const bool same = &lower == &upper;
    const Index order = shape_.n_parameters();
    for (Index a = 0; a < lower.units.size(); ++a) {
      context_.checkpoint();
      for (Index b = 0; b < (same ? a + 1 : upper.units.size()); ++b) {
        const Index first = first_sum + units_step * pair_index(a, b, upper.units.size(), same);
        for (Index j = 0; j < lower.n_sources(); ++j) {
          for (Index k = 0; k < upper.n_sources(); ++k) {
            const Index row = std::max(lower.parameter(a, j), upper.parameter(b, k));
            const Index column = std::min(lower.parameter(a, j), upper.parameter(b, k));
            places_[column * order - column * (column + 1) / 2 + row] =
                static_cast<int>(first + sources_step * pair_index(j, k, upper.n_sources(), same));
          }
        }
      }
    }
  }

  // `store` holds the factors of a group of rows, and after them the kernel's room.
  template <typename Scalar>
  void add_rows(const Evaluation& at, Range observations,
                Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>& store,
                Kernels::AddPairProducts<Scalar> add_products) {
    const Index n_factors = slope_factor(n_slopes_);
    if (store.size() == 0) {
      const Index most = std::min(loss_.layer_rows(), kGroupRows);
      store.setZero(most + kSinglePadding, n_factors + n_room_);
      store.col(ones_).setOnes();
    }
    const PanelOf<Scalar> factors = {store.data(), store.rows()};
    context_.in_steps(observations, kGroupRows, [&](Range group) {
      for_each_block(group, [&](Range rows) {
        const NetworkBlock block = predictor_.network().block(at.theta, rows);
        const ConstPanel activations = predictor_.activations(at, rows);
        if (shape_.n_outputs == 1) {
          differentiate_output(at, rows, block, activations);
        } else {
          differentiate_classes(at, rows, block, activations);
        }
        add_descent(block, activations);
        const PanelOf<Scalar> own = factors.from(rows.first - group.first, 0);
        copy(block.rows, block.inputs, shape_.n_columns(), own);
        copy(block.rows, activations, shape_.n_units(), own.from(0, shape_.n_columns()));
        copy(block.rows, panel(slopes_), n_slopes_, own.from(0, slope_factor(0)));
      });
      const Index filled = padded(group.size());
      const Index spare = std::is_same_v<Scalar, float> ? filled % kSinglePadding : 0;
      store.block(filled, slope_factor(0), spare, n_slopes_).setZero();
      for (const Block& block : blocks_) {
        const auto n_many = static_cast<Index>(block.many.size());
        add_products(filled + spare, factors, {block.many.data(), n_many},
                     {block.few.data(), static_cast<Index>(block.few.size())},
                     factors.from(0, n_factors), {sums_.data() + block.first_sum, padded(n_many)});
      }
    });
  }

  static void copy(Index rows, ConstPanel from, Index columns, Panel to) {
    for (Index j = 0; j < columns; ++j) {
      std::copy_n(from.column(j), rows, to.column(j));
    }
  }
  void copy(Index rows, ConstPanel from, Index columns, PanelOf<float> to) const {
    context_.kernels().narrow_factors(rows, from, columns, to);
  }

  // From a column for each unit of `above` to the column of unit h, in the layer below it.
  void pass_back(const NetworkBlock& block, ConstPanel activations, const Layer& above,
                 ConstPanel columns, Index h, double* out) const {
    context_.kernels().pass_back(block.rows, columns, above.units.size(),
                                 block.theta + above.link(0, h - above.below.first),
                                 above.unit_step, activations.column(h), out);
  }

  // Fills in the hidden units' columns from those of the outputs.
  void pass_down(const NetworkBlock& block, ConstPanel activations, Panel by_unit) const {
    for (const Layer& layer : layers_) {
      for (Index h = layer.below.first; h < layer.below.last; ++h) {
        pass_back(block, activations, layer, by_unit.from(0, layer.units.first), h,
                  by_unit.column(h));
      }
    }
  }

  void differentiate_output(const Evaluation& at, Range rows, const NetworkBlock& block,
                            ConstPanel activations) {
    std::copy_n(loss_.mix(at, rows, 0, mix_room_).data, block.rows,
                slopes_.col(shape_.n_units()).data());
    pass_down(block, activations, panel(slopes_));
    for (Index a = 0; a < n_slopes_; ++a) {
      context_.kernels().multiply(block.rows, slopes_.col(a).data(), &at.residuals[rows.first],
                                  scores_.col(a).data());
    }
  }

  void differentiate_classes(const Evaluation& at, Range rows, const NetworkBlock& block,
                             ConstPanel activations) {
    const Index count = shape_.n_outputs;
    const Index n_units = shape_.n_units();
    const Panel slopes = panel(slopes_);
    loss_.inform(at, rows, panel(scores_).from(0, n_units), slopes, slopes.from(0, 2 * count));
    const Column zeros = Column::Zero(block.rows);
    for (Index k = 0; k < count; ++k) {
      context_.kernels().subtract(block.rows, zeros.data(), slopes.column(k),
                                  slopes.column(count + k));
    }
    pass_down(block, activations, panel(scores_));

    // W = diag(u sqrt(w)) - uu', so W v costs one pass over the classes.
    const Range own = {0, rows.size()};
    const Layer& outputs = layers_.front();
    Column mean(block.rows);
    for (Index h = outputs.below.first; h < outputs.below.last; ++h) {
      pass_back(block, activations, outputs, slopes, h, mean.data());
      const Column slope =
          (1 - Eigen::Map<const Column>(activations.column(h), block.rows).square()) *
          block_of(loss_.root_weights(), rows);
      for (Index k = 0; k < count; ++k) {
        const double link = block.theta[outputs.link(k, h - outputs.below.first)];
        block_of(slopes_.col(coupling(h, n_units + k)), own) =
            block_of(slopes_.col(k), own) * (link * slope - mean);
      }
    }
    for (const Layer& layer : layers_) {
      couple_below(block, activations, layer);
    }
  }

  // d_h is a sum over the layer above it, and so is d_h' W d_b.
  void couple_below(const NetworkBlock& block, ConstPanel activations, const Layer& above) {
    const Panel slopes = panel(slopes_);
    const Index end = layers_.front().units.last;
    const bool hidden = above.units.last < end;
    for (Index h = above.below.first; h < above.below.last; ++h) {
      for (Index b = above.units.first; hidden && b < end; ++b) {
        const ConstPanel with_b = {slopes.column(coupling(above.units.first, b)),
                                   end * slopes.stride};
        pass_back(block, activations, above, with_b, h, slopes.column(coupling(h, b)));
      }
      for (Index b = above.below.first; b <= h; ++b) {
        pass_back(block, activations, above, slopes.from(0, coupling(b, above.units.first)), h,
                  slopes.column(coupling(h, b)));
        if (!hidden && shape_.n_second > 0 && b < h) {
          slopes_.col(coupling(b, h)) = slopes_.col(coupling(h, b));
        }
      }
    }
  }

  void add_descent(const NetworkBlock& block, ConstPanel activations) {
    const Kernels& kernels = context_.kernels();
    double* sum = layered_descent_.data();
    for (const Layer& layer : layers_) {
      for (Index a = layer.units.first; a < layer.units.last; ++a) {
        const double* score = scores_.col(a).data();
        kernels.add_dots(block.rows, score, block.inputs, layer.n_inputs, sum);
        kernels.add_dots(block.rows, score, activations.from(0, layer.below.first),
                         layer.below.size(), sum + layer.n_inputs);
        sum += layer.n_sources();
      }
    }
  }

  const NetworkPredictor& predictor_;
  const Loss& loss_;
  const Context& context_;
  NetworkShape shape_;
  std::vector<Layer> layers_;
  Index ones_;
  Index n_slopes_;
  // These two are for one block of rows. A score is -dloss / 2 by a unit's sum.
  Matrix slopes_;
  Matrix scores_;
  Matrix mix_room_;
  std::vector<Block> blocks_;
  Index n_room_ = 0;
  Eigen::MatrixXf singles_;
  Matrix doubles_;
  Vector sums_;
  // Where in `sums_` each entry of the lower triangle is, column by column.
  std::vector<int> places_;
  Vector layered_descent_;
};

}  // namespace

std::unique_ptr<NormalEquations> by_pair_products(const NetworkPredictor& predictor,
                                                  const Loss& loss, const Context& context) {
  const NetworkShape& shape = predictor.network().shape();
  const bool gains = shape.n_hidden >= 3 && shape.n_inputs >= 5 && shape.unit(shape.n_hidden) >= 36;
  if (shape.n_outputs == 1 && !gains) {
    return nullptr;
  }
  return std::make_unique<PairProducts>(predictor, loss, context);
}

}  // namespace levnet

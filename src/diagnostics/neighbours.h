// Distances from rows to anchors. A row of `points` is a point, and so is a column of `anchors`.

#ifndef LEVNET_DIAGNOSTICS_NEIGHBOURS_H_
#define LEVNET_DIAGNOSTICS_NEIGHBOURS_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// From each anchor to its k-th nearest among the others, for k less than their number.
Vector neighbour_distances(const Matrix& anchors, Index k, const Context& context);

// The `points`, a row each, as Prim's method adds them to the least spanning tree: for each, its
// place in that order, from 1, and the length of the edge that it came by.
Matrix spanning_order(Matrix points, const Context& context);

// For each point, the least of its distances to the anchors, each over that anchor's reach; or 1 if
// that is more. A difference in a coordinate counts only by what exceeds its `slack`.
Vector reach_ratios(const Eigen::Map<const Matrix>& points, const Matrix& anchors,
                    const Vector& reaches, const Vector& slack, const Context& context);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_NEIGHBOURS_H_

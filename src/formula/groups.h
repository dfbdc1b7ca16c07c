#ifndef LEVNET_FORMULA_GROUPS_H_
#define LEVNET_FORMULA_GROUPS_H_

#include <functional>

#include "formula/fit.h"

namespace levnet {

// Runs a count of tasks, perhaps on several threads.
using ForEach = std::function<void(Index, const std::function<void(Index)>&)>;

// The same formula on each of several sets of rows. A few groups are searched in full, and their
// minima then spare the others most of the search. A group in doubt has a second try, from the
// minima of more groups. The order in which the tasks run changes no result.
std::vector<FormulaFit> fit_groups(const std::vector<FormulaProblem>& problems,
                                   const FormulaPlan& plan, const ForEach& for_each);

}  // namespace levnet

#endif  // LEVNET_FORMULA_GROUPS_H_

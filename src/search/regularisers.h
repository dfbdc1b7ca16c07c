// Searches that choose the amount of regularisation by something other than the evidence.

#ifndef LEVNET_SEARCH_REGULARISERS_H_
#define LEVNET_SEARCH_REGULARISERS_H_

#include "search/candidate.h"

namespace levnet {

// From a minimum, scales the tuned decays to the lowest virtual leave-one-out error.
Candidate tune_by_leave_one_out(const Model& model, Candidate best, const Penalty& penalty,
                                const SearchOptions& options);

// Descends in small steps, and returns the weights that did best on `validation`.
Candidate stop_early(const Model& model, const Model& validation, const Vector& start,
                     Penalty penalty, const SearchOptions& options);

}  // namespace levnet

#endif  // LEVNET_SEARCH_REGULARISERS_H_

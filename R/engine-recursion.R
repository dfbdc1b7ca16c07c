# A `recursion` is a network with the `lags` of its response. NaN in a lagged column of `x` stands
# for its own output. Each column of `thetas` gives a result.

engine_run <- function(recursion, x, thetas, shocks = NULL, threads = 1L) {
  operations <- 10 * as.double(nrow(x)) * length(thetas)
  cpp_run(c(recursion, list(x = x)), thetas, shocks, runtime_for(operations, threads))
}

# A column for each of the `leads` under each theta. `places` count from 0 in each stretch.
engine_run_ahead <- function(recursion, x, thetas, leads, places, threads = 1L) {
  operations <- 10 * as.double(nrow(x)) * length(thetas) * max(leads)
  cpp_run_ahead(c(recursion, list(x = x)), thetas, leads, places, runtime_for(operations, threads))
}

# Each of `descents` has its own `problem`, `start` and `penalty`. They share the first one's solver
# and deadline. A linear model is always finished.
engine_descend_each <- function(descents, threads, report = NULL) {
  tasks <- lapply(descents, function(own) {
    problem <- own$problem
    objective <- core_objective(problem, problem$predictor, problem$training)
    c(own[c("start", "penalty")], list(objective = objective))
  })
  first <- descents[[1]]$problem
  deadline <- if (first$predictor$size > 0) first$deadline
  cpp_descend_each(tasks, first$solver, runtime(threads, report, deadline))
}

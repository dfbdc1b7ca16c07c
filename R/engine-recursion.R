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

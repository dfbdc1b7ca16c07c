# Folds, replicates and simulations run under the user's future::plan(). Each has its own stream of
# random numbers, so every plan gives the same results.

on_worker <- function() isTRUE(getOption("levnet.on_worker"))

# lapply(items, task, ...). A worker gets `task`, the arguments and the `packages` to attach, and
# nothing else: `task` must be one of this package's own functions.
map_replicates <- function(items, task, ..., packages = NULL) {
  future.apply::future_lapply(
    items, run_replicate,
    task = task, arguments = list(...), tick = progressr::progressor(along = items),
    shared_cores = future::nbrOfWorkers() > 1,
    future.seed = TRUE, future.globals = FALSE, future.packages = rev(packages)
  )
}

run_replicate <- function(item, task, arguments, tick, shared_cores) {
  if (shared_cores) {
    previous <- options(levnet.threads = 1, levnet.on_worker = TRUE)
    on.exit(options(previous))
  }
  result <- do.call(task, c(list(item), arguments), quote = TRUE)
  tick()
  result
}

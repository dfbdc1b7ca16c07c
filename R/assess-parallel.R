# Folds, replicates and simulations run under the user's future::plan(). Each has its own stream of
# random numbers, so every plan gives the same results.

on_worker <- function() isTRUE(getOption("levnet.on_worker"))

# lapply(items, task, ...). A worker gets `task`, the arguments, our options and the `packages` to
# attach, and nothing else: `task` must be one of this package's own functions.
map_replicates <- function(items, task, ..., packages = NULL) {
  report <- progress_bar(wants_progress())("Refitting", length(items))
  finished <- 0
  count <- function(signal) {
    if (!is.null(report) && identical(signal$type, "update")) report(finished <<- finished + 1)
  }
  wanted <- !is.null(report) || getOption("progressr.enable", TRUE)
  tick <- progressr::progressor(along = items, enable = wanted)
  withCallingHandlers(progression = count, future.apply::future_lapply(
    items, run_replicate,
    task = task, arguments = list(...), tick = tick, settings = worker_options(),
    future.seed = TRUE, future.globals = FALSE, future.packages = rev(packages)
  ))
}

# An option that is unset here is unset there too.
worker_options <- function() {
  names <- c("levnet.kernel", "levnet.threads", grep("^levnet[.]", names(options()), value = TRUE))
  settings <- lapply(setNames(nm = unique(c(names, "contrasts"))), getOption)
  if (future::nbrOfWorkers() > 1) {
    settings[c("levnet.threads", "levnet.on_worker", "levnet.progress")] <- list(1, TRUE, FALSE)
  }
  settings
}

run_replicate <- function(item, task, arguments, tick, settings) {
  previous <- options(settings)
  on.exit(options(previous))
  result <- do.call(task, c(list(item), arguments), quote = TRUE)
  tick()
  result
}

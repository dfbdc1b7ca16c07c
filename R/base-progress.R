# Returns a function that opens a stage of `total` tasks. That in turn returns the function to call
# with the number finished. The bar appears only in long work, and closes with `env`.
progress_bar <- function(enabled, env = parent.frame()) {
  if (!enabled) {
    return(function(stage, total) NULL)
  }
  id <- cli::cli_progress_bar(
    format = "{cli::pb_status} {cli::pb_bar} {cli::pb_current}/{cli::pb_total} [{cli::pb_elapsed}]",
    total = 1, auto_terminate = FALSE, .envir = env
  )
  function(stage, total) {
    function(finished) {
      cli::cli_progress_update(set = finished, total = total, status = stage, id = id)
    }
  }
}

# NULL where there is no limit.
deadline_in <- function(seconds) if (isTRUE(seconds < Inf)) proc.time()[["elapsed"]] + seconds

has_passed <- function(deadline) !is.null(deadline) && proc.time()[["elapsed"]] >= deadline

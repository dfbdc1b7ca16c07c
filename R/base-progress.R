# One line of progress serves a whole call, however many searches it runs. It holds `what` the
# outermost call does, in which `process`, its latest `stage`, when it is next `due`, and any bar's
# `id`.
waiting <- new.env(parent = emptyenv())

wants_progress <- function() isTRUE(getOption("levnet.progress", interactive()))

# Opens that line until `env` ends, unless an outer call has. It appears only in long work.
local_progress <- function(what, enabled = wants_progress(), env = parent.frame()) {
  if (enabled && is.null(waiting$what)) {
    do.call(on.exit, list(as.call(list(close_progress)), add = TRUE), envir = env)
    due <- deadline_in(getOption("cli.progress_show_after", 2))
    list2env(list(what = what, process = Sys.getpid(), due = due), waiting)
  }
}

close_progress <- function() {
  id <- waiting$id
  rm(list = names(waiting), envir = waiting)
  if (!is.null(id)) cli::cli_progress_done(id)
}

# Every call of the engine comes here, so the line stays alive in any loop.
show_progress <- function(stage = NULL) {
  if (is.null(waiting$what) || waiting$process != Sys.getpid()) {
    return(invisible())
  }
  waiting$stage <- stage %||% waiting$stage
  if (has_passed(waiting$due)) {
    waiting$id <- waiting$id %||% cli::cli_progress_bar(
      format = "{cli::pb_spin} {cli::pb_status}", current = FALSE, .auto_close = FALSE
    )
    cli::cli_progress_update(
      status = waiting$stage %||% waiting$what, id = waiting$id, force = TRUE
    )
    waiting$due <- deadline_in(0.2)
  }
}

# Returns a function that opens a stage of `total` tasks. That in turn returns the function to call
# with the number finished.
progress_bar <- function(enabled, env = parent.frame()) {
  local_progress("Fitting", enabled, env)
  function(stage, total) {
    if (enabled) function(finished) show_progress(sprintf("%s (%.0f/%.0f)", stage, finished, total))
  }
}

# A deadline is a time of the clock that all processes share, or NULL where there is no limit.
deadline_in <- function(seconds) if (isTRUE(seconds < Inf)) unclass(Sys.time()) + seconds

seconds_left <- function(deadline) if (is.null(deadline)) Inf else deadline - unclass(Sys.time())

has_passed <- function(deadline) seconds_left(deadline) <= 0

# The deadline of a part of the work, which gets that `share` of the time left.
part_deadline <- function(deadline, share) deadline_in(share * seconds_left(deadline))

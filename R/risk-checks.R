# The one list of checks. A fit's warnings, its summary and the status of each group all read it.

# A check gives NULL, or a doubt. `cause` is the class of its warning, and `brief` its few words in
# the status of a group.
doubt <- function(finding, advice, cause = NULL, brief = NULL, details = NULL) {
  if (!is.null(finding)) {
    list(finding = finding, advice = advice, cause = cause, brief = brief, details = details)
  }
}

# The checks of the `search` are told by every fit, a fold's too. Those of the `data` are told once,
# and the others cost too much, or matter too little, to be told before the `summary`.
fit_checks <- function(stage) {
  switch(stage,
    search = list(
      convergence = check_convergence, rank = check_determined, time = check_time,
      rejected = check_accepted, magnitude = check_magnitude, rival = check_rival
    ),
    data = list(
      monotone = check_signs, suspects = check_gross_mistakes, known_sd = check_known_sd,
      dispersion = check_dispersion, zeros = check_zeros
    ),
    summary = list(
      rank = check_freedom, corner = check_corner, bounds = check_free_of_bounds,
      leverage = check_leverages, columns = check_columns, suspects = check_suspects,
      size = check_size_limit, error = check_error_figure, gain = check_gain,
      lack_of_fit = check_pure_error
    )
  )
}

warn_of <- function(fit, checks) {
  for (check in checks) {
    found <- check(fit)
    if (!is.null(found)) {
      details <- sprintf("{found$details[%d]}", seq_along(found$details))
      lines <- c("{found$finding}", rlang::set_names(details, "x"), i = "{found$advice}")
      levnet_warn(found$cause, lines, brief = found$brief)
    }
  }
  fit
}

# A named sentence for each check that fails. The summary lists all suspects, the gross ones too.
failed_checks <- function(fit, summary) {
  checks <- c(fit_checks("search"), fit_checks("data"), fit_checks("summary"))
  checks[[match("suspects", names(checks))]] <- NULL
  found <- Filter(length, lapply(checks, function(check) check(fit, summary)))
  vapply(found, function(one) paste(c(one$finding, one$details, one$advice), collapse = " "), "")
}

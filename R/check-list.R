# The one list of checks. A fit's warnings, its summary and the status of each group all read it.

# The checks of the `search` are told by every fit, a fold's too. Those of the `data` are told once,
# and the others cost too much, or matter too little, to be told before the `summary`.
fit_checks <- function(stage) {
  switch(stage,
    search = search_checks(),
    data = list(
      monotone = check_signs, suspects = check_gross_mistakes, known_sd = check_known_sd,
      dispersion = check_dispersion, zeros = check_zeros
    ),
    summary = list(
      rank = check_freedom, corner = check_corner, bounds = check_free_of_bounds,
      leverage = check_leverages, columns = check_columns, suspects = check_suspects,
      size = check_size_limit, error = check_error_figure, gain = check_gain,
      lack_of_fit = check_pure_error, dependence = check_found, groups = check_grouping_columns,
      order = check_order
    )
  )
}

# A named sentence for each check that fails. The summary lists all suspects, the gross ones too.
failed_checks <- function(fit, summary) {
  checks <- c(fit_checks("search"), fit_checks("data"), fit_checks("summary"))
  checks[[match("suspects", names(checks))]] <- NULL
  found <- Filter(length, lapply(checks, function(check) check(fit, summary)))
  vapply(found, function(one) paste(c(one$finding, one$details, one$advice), collapse = " "), "")
}

# What the user hears of the data once, and not again from each fold.
remark_on_data <- function(fit) {
  fit <- note_frame_counts(remark_on_holes(fit))
  warn_of(note_contradictions(fit), fit_checks("data"))
}

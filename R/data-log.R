# A log is a process's rows in the order of time. It holds
#   y, u     the response and the input columns, standardised, with NA where they are missing
#   term     the term of the formula that each input column belongs to
#   stretch  a number that is shared by rows with no gap or change of record between them
#   times    any stamps, as numbers
#   source   for each row of the data, its row of the log

uneven_step <- 0.25 # of a step: months and clock changes stay within it, and so does most jitter

# What a dynamic model learns of its data before any search: the variables, the blueprint of the
# terms, their scaling, and the `step` of time. Only complete rows are checked, as in a static fit.
learn_log <- function(formula, data, dependence) {
  wanted <- all.vars(as.expression(dependence_expressions(dependence)))
  formula <- drop_unused_variables(formula, data)
  # check_aligned() refuses what a static fit only warns of.
  read <- suppressWarnings(
    read_rows(formula, data, list(), na.omit, NULL, wanted), "levnet_warning_time_shift"
  )
  frame <- read$model
  check_text_inputs(frame)
  check_log_response(frame)
  if (attr(read$terms, "intercept") == 0 || !is.null(attr(read$terms, "offset"))) {
    levnet_abort("unsupported", "A dynamic model always has an intercept, and takes no offset.")
  }
  design <- design_matrix(frame, NULL)
  columns <- cbind(as.double(frame[[1]]), design[, -1, drop = FALSE])
  check_magnitudes(columns, c(names(frame)[1], colnames(design)[-1]))
  kept <- independent_columns(design, rep(1, nrow(design)))
  if (!all(kept)) {
    warn_aliased(colnames(design)[!kept], nrow(design), sum(kept))
  }
  moments <- apply(keep_columns(columns, kept), 2, centre_and_scale, rep(1, nrow(design)), TRUE)
  if (moments["scale", 1] == 0) {
    levnet_abort("data", "{.var {names(frame)[1]}} never changes, so there is nothing to model.")
  }
  variables <- find_variables(names(read$data), data, environment(formula))
  check_aligned(variables)
  labels <- if (is.data.frame(data)) attr(data, "row.names") else seq_len(read$n_given)
  setup <- list(
    terms = read$terms, model = frame, xlevels = frame_levels(frame),
    contrasts = attr(design, "contrasts"), dependence = dependence,
    data = own_copy(take_rows(variables, seq_len(read$n_given), labels)),
    columns = list(assign = attr(design, "assign"), kept = kept),
    moments = unname(moments)
  )
  c(setup, list(step = log_order(setup, setup$data)$step))
}

check_log_response <- function(frame) {
  check_numbers_as_text(frame[1])
  if (!is.numeric(frame[[1]]) || NCOL(frame[[1]]) != 1) {
    levnet_abort("unsupported", c(
      "A dynamic model needs one numeric response, and {.var {names(frame)[1]}} is not that.",
      i = "Fit several responses one at a time."
    ))
  }
}

# Rows are matched by position, whatever the times of a `ts`.
check_aligned <- function(variables) {
  spans <- Filter(length, lapply(variables, attr, "tsp"))
  if (length(unique(lapply(spans, signif, 10))) > 1) {
    levnet_abort("time_shift", c(
      "The series {.var {names(spans)}} do not cover the same times.",
      i = "Align them with {.fn ts.intersect}, and give that as {.arg data}."
    ))
  }
}

# The labels of the terms that kept a column.
input_terms <- function(setup) {
  attr(setup$terms, "term.labels")[unique(setup$columns$assign[setup$columns$kept])]
}

# The log of the training data, or of `newdata`. A response that they lack is missing throughout.
read_log <- function(setup, newdata = NULL) {
  data <- if (is.null(newdata)) setup$data else log_variables(setup, newdata)
  if (nrow(data) == 0) {
    abort_no_rows()
  }
  frame <- new_model_frame(setup$terms, data, setup$xlevels, NULL, na.pass)
  design <- design_matrix(frame, setup$contrasts, setup$xlevels)
  values <- cbind(as.double(frame[[1]]), design[, -1, drop = FALSE])
  values <- keep_columns(values, setup$columns$kept)
  names <- c(names(frame)[1], colnames(values)[-1])
  dimnames(values) <- NULL
  infinite <- is.infinite(values)
  if (any(infinite)) {
    levnet_abort("not_finite", "{.var {names[colSums(infinite) > 0]}} {?is/are} infinite in
      {name_rows(row.names(data)[rowSums(infinite) > 0])}.")
  }
  order <- log_order(setup, data)
  check_repeats(values, order, row.names(data))
  values <- standardise_inputs(
    take(values, order$rows), list(x_centre = setup$moments[1, ], x_scale = setup$moments[2, ])
  )
  assign <- setup$columns$assign[setup$columns$kept][-1]
  c(order[c("stretch", "times", "source", "record")], list(
    y = values[, 1], u = `colnames<-`(values[, -1, drop = FALSE], names[-1]),
    term = match(assign, unique(assign)), labels = attr(data, "row.names"), rows = order$rows
  ))
}

# The checked variables of new data. Those that order or group the rows may be absent.
log_variables <- function(setup, newdata) {
  newdata <- check_data(as_log_data(newdata, setup$terms), "newdata")
  needed <- input_names(setup)
  present <- union(needed, intersect(names(setup$data), names(newdata)))
  grouping <- setdiff(all.vars(as.expression(setup$dependence$variables)), needed)
  checked <- check_new_data(newdata, setdiff(present, grouping), setup$data)
  variables <- as_variables(checked, present)
  for (name in setdiff(intersect(all.vars(setup$terms), names(setup$data)), present)) {
    variables[[name]] <- take(setup$data[[name]], rep(NA_integer_, nrow(variables)))
  }
  labelled <- if (is.data.frame(newdata)) newdata else variables
  `attr<-`(variables, "row.names", attr(labelled, "row.names"))
}

# A single `ts` has no name for its column, so it stands for the response.
as_log_data <- function(data, formula) {
  if (stats::is.ts(data) && NCOL(data) == 1) {
    data <- setNames(data.frame(as.vector(data)), all.vars(formula[[2]])[1])
  }
  data
}

# The `rows` of the data in order, without those that repeat a time, and the rest of what read_log()
# lists about them.
log_order <- function(setup, data) {
  n <- nrow(data)
  # Spreadsheets leave empty rows, which say nothing where the times or the records are given.
  timed <- any(all.vars(as.expression(dependence_expressions(setup$dependence))) %in% names(data))
  blank <- timed & Reduce(`&`, lapply(data, are_empty))
  evaluate <- function(expr) {
    if (!is.null(expr) && all(intersect(all.vars(expr), names(setup$data)) %in% names(data))) {
      values <- row_values(expr, data, n, environment(setup$terms))
      lacking <- !blank & (is.na(values) | is.numeric(values) & is.infinite(values))
      if (any(lacking)) {
        levnet_abort("missing_values", c(
          "{.var {deparse1(expr)}} is missing in {name_rows(row.names(data)[lacking])}.",
          i = "Such a row has no place in the log. Fill it in, or leave the row out."
        ))
      }
      values
    }
  }
  keys <- Filter(length, lapply(setup$dependence$variables, evaluate))
  record <- if (length(keys) > 0) group_codes(list2DF(keys)) else integer(n)
  stamps <- evaluate(setup$dependence$time)
  times <- if (is.null(stamps)) numeric(n) else as_times(stamps, setup$dependence$time, "time")
  # Records go in the order of their keys, so that the order of the rows changes nothing.
  rows <- do.call(order, c(unname(keys), list(times, method = "radix")))
  rows <- rows[!blank[rows]]
  joined <- c(FALSE, record[rows][-1] == utils::head(record[rows], -1))
  gaps <- c(0, diff(times[rows]))
  step <- if (!is.null(stamps)) setup[["step"]] %||% median(gaps[joined & gaps > 0])
  steps <- if (is.null(stamps)) rep(1, length(rows)) else replace(gaps / step, gaps == 0, 0)
  check_even(steps[joined], row.names(data)[rows[joined]], setup$dependence$time)
  new <- !joined | steps > uneven_step
  list(
    rows = rows[new], stretch = cumsum(!joined | steps > 1 + uneven_step)[new], step = step,
    times = if (!is.null(stamps)) times[rows[new]], source = cumsum(new)[match(seq_len(n), rows)],
    record = cumsum(!joined)[new]
  )
}

are_empty <- function(column) {
  if (is_text(column)) column %in% c("", NA) else rowSums(!is.na(as.matrix(column))) == 0
}

# A longer step is a gap, which no lag crosses. A shorter one cannot be placed.
check_even <- function(steps, labels, time) {
  short <- which(steps > 0 & steps < 1 - uneven_step)
  if (length(short) > 0) {
    levnet_abort("uneven_times", c(
      "{.var {deparse1(time)}} moves by less than its usual step at {name_rows(labels[short])}.",
      i = "A dynamic model needs even steps, and the same ones in new data. Round the times, or
           average or interpolate the rows onto a grid."
    ))
  }
}

# A row that was logged twice counts once. Two readings of one time cannot both be right.
check_repeats <- function(values, order, labels) {
  firsts <- order$rows[order$source]
  copies <- which(firsts != seq_along(firsts))
  pair <- list(take(values, copies), take(values, firsts[copies]))
  differ <- rowSums(pair[[1]] != pair[[2]] | is.na(pair[[1]]) != is.na(pair[[2]]), na.rm = TRUE) > 0
  if (any(differ)) {
    clashing <- labels[c(rbind(firsts[copies], copies)[, differ])]
    levnet_abort("repeated_times", c(
      "The same time has different values in {name_rows(clashing)}.",
      i = "If they are separate experiments, give {.arg groups}. If the clocks went back, give the
           times in UTC, or with their offset from it. Otherwise keep one row for each time."
    ))
  }
}

# From some `rows` of a log to those of its data, with NA for the others.
to_data_rows <- function(values, rows, log) {
  result <- take(values, match(log$source, rows))
  if (is.matrix(result)) `rownames<-`(result, log$labels) else setNames(result, log$labels)
}

log_labels <- function(log, rows) log$labels[log$rows[rows]]

in_response_units <- function(values, setup) setup$moments[1, 1] + setup$moments[2, 1] * values

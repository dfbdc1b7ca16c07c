# Values that are known only to lie beyond a limit, or between two. A column of them is a matrix:
# a value lies `from` one number `to` another or, where its `side` is -1 or 1, below or above both.

new_censored <- function(from, to, side) {
  structure(cbind(from = from, to = to, side = side), class = "levnet_limits")
}

is_censored_column <- function(column) inherits(column, c("levnet_limits", "Surv"))

#' @export
`[.levnet_limits` <- function(x, i, j, drop = TRUE) {
  rows <- unclass(x)[i, , drop = FALSE]
  if (missing(j)) `class<-`(rows, class(x)) else unname(rows[, j, drop = drop])
}

#' @export
format.levnet_limits <- function(x, ...) {
  ends <- lapply(1:2, function(j) vapply(x[, j], format, "", ...))
  text <- paste0(c("<", "", ">")[x[, "side"] + 2], ends[[1]])
  text <- ifelse(x[, "from"] < x[, "to"], paste(text, "to", ends[[2]]), text)
  replace(text, is.na(x[, "side"]), NA)
}

#' @export
as.data.frame.levnet_limits <- function(x, ...) as.data.frame.model.matrix(x, ...)

#' @export
print.levnet_limits <- function(x, ...) {
  print.default(format(x, ...), quote = FALSE)
  invisible(x)
}

# A function that falls at a limit turns it round.
transform_limits <- function(x, f) {
  ends <- lapply(1:2, function(j) f(x[, j]))
  beyond <- suppressWarnings(f(x[, "from"] + 1e-6 * (abs(x[, "from"]) + (x[, "from"] == 0))))
  side <- ifelse(x[, "side"] == 0, 0, x[, "side"] * ifelse(beyond < ends[[1]], -1, 1))
  new_censored(pmin(ends[[1]], ends[[2]]), pmax(ends[[1]], ends[[2]]), side)
}

#' @export
Math.levnet_limits <- function(x, ...) {
  f <- get(.Generic) # nolint: object_usage_linter.
  if (startsWith(.Generic, "cum") || .Generic %in% c("abs", "sign")) { # nolint
    levnet_abort("censored", "{.fn { .Generic}} of a censored value is not known.")
  }
  transform_limits(x, function(values) f(values, ...))
}

#' @export
Ops.levnet_limits <- function(e1, e2) {
  f <- get(.Generic) # nolint: object_usage_linter.
  if (missing(e2)) {
    return(transform_limits(e1, f))
  }
  left <- inherits(e1, "levnet_limits")
  other <- if (left) e2 else e1
  if (!.Generic %in% arithmetic_operators || !is_bare_number(other) || is.matrix(other)) { # nolint
    levnet_abort("censored", "A censored value can only be combined with plain numbers.")
  }
  transform_limits(if (left) e1 else e2, function(x) if (left) f(x, other) else f(other, x))
}

# From survival's Surv(). The status of an interval is 0 for right, 1 for exact, 2 for left and 3
# for between.
as_censored <- function(column) {
  if (!inherits(column, "Surv")) {
    return(column)
  }
  type <- attr(column, "type")
  if (!type %in% c("right", "left", "interval")) {
    levnet_abort("unsupported", c(
      "A {.fn Surv} response of type {.val {type}} is not supported.",
      i = "The types are right, left, interval and interval2."
    ))
  }
  values <- unclass(column)
  status <- values[, "status"]
  side <- c(if (type == "left") -1 else 1, 0, -1, 0)[status + 1]
  new_censored(values[, 1], ifelse(status == 3, values[, 2], values[, 1]), side)
}

# The `y` of a response, which is a limit or the middle of two, and its lower and upper `limits`.
censored_response <- function(column) {
  column <- as_censored(column)
  from <- column[, "from"]
  to <- column[, "to"]
  side <- column[, "side"]
  list(
    y = (from + to) / 2, limits = cbind(replace(from, side < 0, -Inf), replace(to, side > 0, Inf))
  )
}

limit_pattern <- "^(<|>|\u2264|\u2265)=?\\h*"

# NULL unless the text holds numbers, some of them after a sign such as "<". New rows for a model
# that is `fitted` may happen to have no such sign.
parse_limits <- function(column, fitted = FALSE) {
  text <- if (is_text(column) && !is.ordered(column) && is.null(dim(column))) {
    trimws(printable(as.character(column)), whitespace = "[\\h\\v]")
  }
  marked <- grepl(limit_pattern, text, perl = TRUE)
  values <- parse_numbers(sub(limit_pattern, "", text, perl = TRUE))
  if (any(marked | fitted) && all(!is.na(values) | text %in% c(NA, "", "NA"))) {
    side <- marked * ifelse(grepl("^(<|\u2264)", text), -1, 1)
    new_censored(values, values, replace(side, is.na(values), NA))
  }
}

# A few whole numbers that recur, such as "0", "1", "2" and ">2", are classes.
are_bands <- function(limits) {
  values <- unique(unclass(limits)[!is.na(limits[, "side"]), , drop = FALSE])
  nrow(values) %in% 2:min(few_levels, max(nrow(limits) / 2, 2)) &&
    !any(is_fractional(values[values[, "side"] == 0, "from"]))
}

# Text stays text where the response's `side` of the formula reads it for itself, and so do bands
# where the response `may_be_classes`.
stays_text <- function(side, found, variables, env, may_be_classes) {
  if (is.name(side)) {
    return(may_be_classes && any(vapply(found, are_bands, NA)))
  }
  if (length(found) == 0 || rlang::is_call(side, "cbind")) {
    return(FALSE)
  }
  unread <- if_possible(tryCatch(eval(side, variables, env), warning = identity))
  is.atomic(unread) && length(unread) > 0
}

# The `formula` and the `data`, with the variables of a censored response as such columns.
read_limits <- function(formula, data, may_be_classes = FALSE, fitted = FALSE) {
  given <- list(formula = formula, data = data)
  side <- if (length(formula) == 3) formula[[2]]
  variables <- find_variables(all.vars(side), data, environment(formula))
  if (is.name(side) && all(vapply(variables, is_bare_number, NA))) {
    return(given)
  }
  check_limit_order(side, variables, environment(formula))
  found <- Filter(length, lapply(variables, parse_limits, fitted))
  if (stays_text(side, found, variables, environment(formula), may_be_classes)) {
    return(given)
  }
  for (name in if (!fitted) names(found)) {
    counts <- describe_limits(censored_response(found[[name]])$limits)
    levnet_inform("censored", paste0("`", name, "` is read as censored: ", counts, "."))
  }
  with_variables(c(found, lapply(Filter(is_censored_column, variables), as_censored)), given)
}

# Surv() would make such a row missing, with a warning that names none.
check_limit_order <- function(side, variables, env) {
  if (!rlang::is_call(side, "Surv") || length(side) < 4) {
    return(invisible())
  }
  given <- if_possible(
    lapply(match.call(survival::Surv, side)[-1], evaluate_quietly, variables, env)
  )
  between <- identical(given$type, "interval2") |
    identical(given$type, "interval") & (given$event %||% 0) == 3
  rows <- which(between & given$time > given$time2)
  if (length(rows) > 0) {
    levnet_abort("censored", c(
      "The limits of the response are in the wrong order in {name_rows(rows)}:
       {signif(given$time[rows[1]], 6)} is above {signif(given$time2[rows[1]], 6)}.",
      i = "{.fn Surv} takes the lower limit first."
    ))
  }
}

# -1 below a limit, 1 above one, 2 between two, and 0 for an exact value.
limit_kinds <- function(limits) {
  open <- is.infinite(limits)
  ifelse(open[, 1] | open[, 2], open[, 2] - open[, 1], 2 * (limits[, 1] < limits[, 2]))
}

describe_limits <- function(limits) {
  kinds <- na.omit(limit_kinds(limits))
  counts <- c(
    `below a limit` = sum(kinds == -1), `above a limit` = sum(kinds == 1),
    `between two limits` = sum(kinds == 2), exact = sum(kinds == 0)
  )
  toString(paste(counts, names(counts))[counts > 0])
}

is_censored <- function(training) !is.null(training[["limits"]])

# For each row of the model frame.
censored_rows <- function(training) {
  if (is_censored(training)) limit_kinds(training$limits) != 0 else logical(length(training$rows))
}

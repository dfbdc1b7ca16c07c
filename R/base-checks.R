abort_argument <- function(name, expected, value) {
  described <- paste("an object of class", class(value)[1], "and length", length(value))
  is_short <- function(value) is.atomic(value) && length(value) <= 5
  is_few <- rlang::is_bare_list(value) && length(value) <= 5 && all(vapply(value, is_short, NA))
  found <- if (is_short(value) || is_few) deparse1(value) else described
  levnet_abort("argument", "{.arg {name}} must be {expected}, not {found}.")
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

is_text <- function(values) is.character(values) || is.factor(values)

is_time <- function(values) inherits(values, c("Date", "POSIXt", "difftime"))

is_categorical <- function(values) is_text(values) || is.logical(values)

are_counts <- function(x, lowest) {
  is.numeric(x) && length(x) > 0 && !anyNA(x) &&
    all(x == round(x) & x >= lowest & x <= .Machine$integer.max)
}

check_count <- function(x, lowest = 1, highest = Inf, name = deparse(substitute(x))) {
  if (length(x) != 1 || !are_counts(x, lowest) || x > highest) {
    limits <- if (is.finite(highest)) {
      paste("from", lowest, "to", format(highest, big.mark = ",", scientific = FALSE))
    } else {
      paste("of at least", lowest)
    }
    abort_argument(name, paste("a whole number", limits), x)
  }
  as.integer(x)
}

check_fraction <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    abort_argument(name, "a number between 0 and 1", x)
  }
  x
}

check_amount <- function(x, name = deparse(substitute(x))) {
  if (!is_number(x) || !is.finite(x) || x < 0) {
    abort_argument(name, "a number of at least 0", x)
  }
  as.double(x)
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!is.logical(x) || length(x) != 1 || is.na(x)) {
    abort_argument(name, "TRUE or FALSE", x)
  }
  x
}

# Like match.arg(): a unique abbreviation will do, and the whole list means its first member.
check_choice <- function(x, choices, name = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  position <- if (rlang::is_string(x)) pmatch(x, choices) else NA
  if (is.na(position)) {
    abort_argument(name, paste("one of", toString(dQuote(choices, FALSE))), x)
  }
  choices[position]
}

check_class <- function(x, class, expected, name = deparse(substitute(x))) {
  if (!inherits(x, class)) {
    abort_argument(name, expected, x)
  }
  x
}

# Methods must accept `...`, which would swallow a misspelt argument.
warn_unused <- function(...) {
  if (...length() > 0) {
    unused <- ...names() %||% character(...length())
    unused[is.na(unused) | unused == ""] <- "(unnamed)"
    levnet_warn("unused_argument", c(
      "Ignoring the unknown argument{?s} {.arg {unused}}.",
      i = "Check the spelling."
    ))
  }
}

check_horizon <- function(horizon) {
  if (!identical(horizon, Inf) && (length(horizon) != 1 || !are_counts(horizon, 1))) {
    abort_argument("horizon", "a whole number of at least 1, or Inf", horizon)
  }
  as.double(horizon)
}

is_bare_number <- function(value) {
  (is.numeric(value) || is.logical(value)) &&
    (!is.object(value) || inherits(value, c("AsIs", "labelled")))
}

is_fractional <- function(values) abs(values - round(values)) > 1e-7 * pmax(abs(values), 1)

arithmetic_operators <- c("+", "-", "*", "/", "^")

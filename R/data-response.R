# The response, read as its family needs it.

family_links <- c(gaussian = "identity", binomial = "logit", poisson = "log", multinomial = "logit")

# The family's name. Like glm(), this takes a family, its function or its name.
check_family <- function(family) {
  if (is.function(family)) {
    family <- with_levnet_errors(family(), "argument", "`family` is not a family.")
  }
  if (!rlang::is_string(family) && !inherits(family, "family")) {
    abort_argument("family", "a family such as binomial(), or its name", family)
  }
  name <- if (is.character(family)) family else family$family
  if (!name %in% names(family_links)) {
    levnet_abort(
      "unsupported",
      "The family {.val {name}} is not supported, only {.val {names(family_links)}}."
    )
  }
  if (!is.character(family) && family$link != family_links[[name]]) {
    levnet_abort("unsupported", c(
      "The link {.val {family$link}} is not supported.",
      i = "The {name} family takes the link {.val {family_links[[name]]}}."
    ))
  }
  name
}

is_categorical <- function(values) is_text(values) || is.logical(values)

# The fields of a fit that describe its response: `family`, `y` and `weights`, and for classes
# their `levels`. `y` is a number, a count, the proportion of the second class, or a column of
# proportions for each class. A `family` of NULL goes by the response.
read_response <- function(frame, family) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (is.character(y) || (is.factor(y) && !identical(family, "multinomial"))) {
    check_numbers_as_text(setNames(list(y), name))
  }
  family <- family %||% if (is_categorical(y) && NCOL(y) == 1) "multinomial" else "gaussian"
  response <- switch(family,
    gaussian = list(y = numeric_response(y, name)),
    poisson = list(y = check_counts(numeric_response(y, name), frame)),
    class_response(frame, family)
  )
  if (length(response$levels) == 2) {
    family <- "binomial"
  }
  weights <- frame_weights(frame)
  response$weights <- if (is.null(response$trials)) weights else (weights %||% 1) * response$trials
  used <- (response$weights %||% 1) > 0
  if (family == "poisson" && all(response$y[used] == 0)) {
    levnet_abort("response", "Every count in {.var {name}} is zero, so there is nothing to fit.")
  }
  if (!is.null(response$levels)) {
    check_classes(response, name)
  }
  c(
    response,
    list(family = structure(list(family = family, link = family_links[[family]]), class = "family"))
  )
}

numeric_response <- function(y, name) {
  if (!is.numeric(y) && !is.logical(y) && !inherits(y, "difftime")) {
    levnet_abort(
      "response",
      "For this family the response {.var {name}} must be numeric, not {class(y)[1]}."
    )
  }
  if (NCOL(y) != 1) {
    levnet_abort("response", c(
      "The response {.var {name}} has {NCOL(y)} columns.",
      i = "Fit one at a time or, for successes and failures, use {.code family = binomial()}."
    ))
  }
  as.double(y)
}

check_counts <- function(counts, frame) {
  faults <- list(
    negative = counts < 0,
    fractional = abs(counts - round(counts)) > 1e-7 * pmax(abs(counts), 1)
  )
  for (fault in names(faults)[vapply(faults, any, NA)]) {
    rows <- row.names(frame)[rowSums(as.matrix(faults[[fault]])) > 0]
    levnet_abort("counts", c(
      "{.var {names(frame)[1]}} gives a {fault} count in {name_rows(rows)}:
       {counts[faults[[fault]]][1]}.",
      i = "Counts are whole numbers of at least 0. Give a rate's exposure as an offset, and a
           proportion's trials as weights."
    ))
  }
  counts
}

class_response <- function(frame, family) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (NCOL(y) > 1) {
    return(tabled_classes(frame, family))
  }
  if (is.numeric(y) && family == "binomial") {
    if (any(y < 0 | y > 1)) {
      levnet_abort("response", c(
        "A binomial response lies between 0 and 1, but {.var {name}} has {y[y < 0 | y > 1][1]}.",
        i = "Make it a factor, or give {.code cbind(successes, failures)}."
      ))
    }
    trials <- if (!all(y %in% 0:1)) frame_weights(frame) %||% 1
    check_counts(y * (trials %||% 1), frame)
    return(list(y = as.double(y), levels = c("0", "1")))
  }
  check_identifier(if (is.numeric(y)) factor(y) else y, name)
  classes <- if (is.logical(y)) factor(y, c(FALSE, TRUE)) else factor(y)
  if (nlevels(classes) > 2 && family == "binomial") {
    levnet_abort("response", c(
      "{.var {name}} has {nlevels(classes)} classes, and a binomial response has two.",
      i = "Use {.code family = \"multinomial\"}."
    ))
  }
  indicators <- outer(as.integer(classes), seq_len(nlevels(classes)), `==`) + 0
  list(y = if (ncol(indicators) == 2) indicators[, 2] else indicators, levels = levels(classes))
}

# Successes and failures, or a column of counts for each class.
tabled_classes <- function(frame, family) {
  counts <- frame[[1]]
  if (!is.numeric(counts) || (family == "binomial" && ncol(counts) != 2)) {
    levnet_abort(
      "response",
      "{.var {names(frame)[1]}} must hold counts: two columns, or one for each class."
    )
  }
  trials <- unname(rowSums(check_counts(counts, frame)))
  shares <- unname(counts) / pmax(trials, 1)
  if (family == "binomial") {
    return(list(y = shares[, 1], trials = trials, levels = c("0", "1")))
  }
  list(
    y = if (ncol(counts) == 2) shares[, 2] else shares, trials = trials,
    levels = make.unique(colnames(counts) %||% as.character(seq_len(ncol(counts))))
  )
}

# A column of proportions for each class, or one of counts.
response_columns <- function(y, levels) {
  if (length(levels) == 2) cbind(1 - y, y, deparse.level = 0) else as.matrix(y)
}

check_classes <- function(response, name) {
  weights <- response$weights %||% 1
  present <- response_columns(response$y, response$levels) * weights > 0
  n_rows <- setNames(colSums(present), response$levels)
  if (sum(n_rows > 0) < 2) {
    levnet_abort(
      "one_class",
      "{.var {name}} has only one class, {.val {names(which.max(n_rows))}}, so there is
       nothing to tell apart."
    )
  }
  rare <- names(n_rows)[n_rows <= 1 & is.null(response$trials)]
  if (length(rare) > 0) {
    levnet_warn("rare_class", c(
      "{.var {name}} has only one row, or none, in {cli::qty(rare)}class{?es} {.val {rare}}.",
      i = "Its probabilities and leave-one-out error mean little. Merge it, or leave it out."
    ))
  }
}

# From `monotone`, which speaks of variables, to a sign for each column of the model matrix. The
# output then follows a variable if it follows each column that the variable moves.

check_monotone <- function(monotone) {
  signs <- if (is.list(monotone) && all(lengths(monotone) == 1)) unlist(monotone) else monotone
  usable <- is.numeric(signs) && all(signs %in% -1:1) && rlang::is_named(signs) &&
    anyDuplicated(names(signs)) == 0
  if (length(monotone) > 0 && !usable) {
    expected <- "1 or -1 for each input that it names, once, such as c(dose = 1, age = -1)"
    abort_argument("monotone", expected, monotone)
  }
  if (any(signs != 0)) setNames(as.double(signs), names(signs))[signs != 0]
}

# `contrasts`, with steps for the ordered factors that are to be monotone: a column for each level
# but the first, which is 1 from that level up.
with_step_contrasts <- function(contrasts, frame, monotone) {
  named <- .subset(frame, setdiff(intersect(names(monotone), names(frame)[-1]), names(contrasts)))
  steps <- lapply(Filter(function(x) is.ordered(x) && nlevels(x) > 1, named), function(x) {
    coding <- 1 * lower.tri(diag(nlevels(x)))[, -nlevels(x), drop = FALSE]
    `dimnames<-`(coding, list(levels(x), paste0(">=", levels(x)[-1])))
  })
  if (length(steps) > 0) c(contrasts, steps) else contrasts
}

# A row for each column of `design` and a column for each named input: 1 or -1 where the output
# must rise or fall with that column, and 0 where the input does not move it.
monotone_signs <- function(monotone, frame, design, offset = NULL) {
  terms <- attr(frame, "terms")
  variables <- as.list(attr(terms, "variables"))[-1]
  learnt <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1]
  labels <- names(frame)[seq_along(variables)]
  signs <- vapply(names(monotone), FUN.VALUE = numeric(ncol(design)), function(name) {
    own <- match(name, labels)
    input <- if (is.na(own)) as.name(name) else learnt[[own]]
    trends <- monotone[[name]] * vapply(learnt, trend_of, 0, input)
    offsets <- c(trends[attr(terms, "offset")], monotone[[name]] * trend_of(offset, input))
    if (!all(offsets %in% 0:1)) {
      refuse_monotone(name, "The offset may move against it.", "Leave it out of one of them.")
    }
    column_signs(name, trends, frame, design)
  })
  signs <- matrix(signs, ncol(design), dimnames = list(colnames(design), names(monotone)))
  torn <- which(rowSums(signs > 0) > 0 & rowSums(signs < 0) > 0)[1]
  if (!is.na(torn)) {
    levnet_abort("monotone", c(
      "{.arg monotone} asks the output both to rise and to fall with
       {.var {rownames(signs)[torn]}}.",
      i = "Give {.var {names(monotone)[signs[torn, ] != 0]}} terms of their own."
    ))
  }
  signs
}

# `trends` has the sign that the input `name` asks of each variable of the model frame.
column_signs <- function(name, trends, frame, design) {
  terms <- attr(frame, "terms")
  uses <- matrix(attr(terms, "factors") > 0, length(trends))
  moved <- which(colSums(uses & !trends %in% 0) > 0)
  if (length(moved) == 0) {
    levnet_abort("monotone", c(
      "{.arg monotone} names {.var {name}}, which is not an input of the model.",
      i = if (any(uses)) "The inputs are {.var {names(frame)[which(rowSums(uses) > 0)]}}."
    ))
  }
  signs <- numeric(ncol(design))
  for (term in moved) {
    variable <- which(uses[, term])
    columns <- attr(design, "assign") == term
    if (length(variable) > 1 || is.na(trends[variable])) {
      label <- attr(terms, "term.labels")[term]
      refuse_monotone(
        name, "The term {.code {label}} may rise or fall with it.",
        "Leave the term out, since hidden units find curves and interactions by themselves."
      )
    }
    values <- frame[[variable]]
    coded <- if (is_categorical(values)) level_trends(name, values, design[, columns, drop = FALSE])
    signs[columns] <- trends[variable] * (coded %||% 1)
  }
  signs
}

# Whether each of a factor's columns rises or falls from level to level.
level_trends <- function(name, values, columns) {
  codes <- as.integer(as.factor(values))
  by_level <- columns[match(sort(unique(codes)), codes), , drop = FALSE]
  # The alphabet would put "high" below "low".
  if (is.character(values) || (nrow(by_level) > 2 && !is.ordered(values))) {
    refuse_monotone(name, "Its levels have no order.", "Give them one with {.fn ordered}.")
  }
  steps <- by_level[-1, , drop = FALSE] - by_level[-nrow(by_level), , drop = FALSE]
  rises <- colSums(steps > 0) > 0
  falls <- colSums(steps < 0) > 0
  if (any(rises & falls) || ncol(steps) > max(nrow(steps), 1)) {
    refuse_monotone(
      name, "Its columns do not go in steps.",
      "Keep the intercept, and leave its {.arg contrasts} out."
    )
  }
  1 - 2 * falls
}

refuse_monotone <- function(name, reason, advice, env = parent.frame()) {
  env <- list2env(list(name = name), parent = env)
  texts <- c("The output cannot be held monotone in {.var {name}}.", x = reason, i = advice)
  levnet_abort("monotone", texts, env = env)
}

rising_functions <- c(
  "(", "I", "offset", "as.numeric", "as.double", "as.integer", "scale", "sqrt", "log2",
  "log10", "log1p", "exp", "expm1", "asinh", "atan", "tanh", "floor", "ceiling"
)

# 1 if `expr` never falls as `input` grows, -1 if it never rises, 0 if it does not depend on it, and
# NA if that is not plain from how it is written.
trend_of <- function(expr, input) {
  if (identical(expr, input)) {
    return(1)
  }
  if (!any(all.vars(expr) %in% all.vars(input))) {
    return(0)
  }
  if (!is.call(expr) || !is.name(expr[[1]])) {
    return(NA_real_)
  }
  parts <- as.list(expr)[-1]
  trends <- vapply(parts, trend_of, 0, input, USE.NAMES = FALSE)
  number <- function(k) if (rlang::is_bare_numeric(parts[[k]], 1)) parts[[k]] else NA_real_
  together <- function(trends) {
    if (isTRUE(max(trends) - min(trends) < 2)) sign(sum(trends)) else NA_real_
  }
  name <- as.character(expr[[1]])
  switch(name,
    `+` = , pmin = , pmax = together(trends),
    `-` = together(trends * c(if (length(trends) == 2) 1, -1)),
    `*` = if (trends[1] %in% 0) sign(number(1)) * trends[2] else sign(number(2)) * trends[1],
    `/` = sign(number(2)) * trends[1],
    # An even power turns at 0. A fractional one ends there.
    `^` = if (isTRUE(number(2) > 0 && number(2) %% 2 != 0)) trends[1] else NA_real_,
    `>` = , `>=` = together(trends * c(1, -1)),
    `<` = , `<=` = together(trends * c(-1, 1)),
    log = if (length(parts) == 1 || isTRUE(number(2) > 1)) trends[1] else NA_real_,
    if (name %in% rising_functions && all(trends[-1] %in% 0)) trends[1] else NA_real_
  )
}

domain_rules <- list(
  # A row may lie this many times as far out as the farthest of the data. In one input, that is a
  # fifth of the range beyond either end.
  margin = 1.4,
  # The rest are in standard deviations of the inputs.
  resolution = 0.02, # closer rows are replicates, and a thinner cloud is a plane
  least_reach = 0.5, # so a gap of one standard deviation is no hole, however dense the data
  most_anchors = 1000
)

#' Whether rows lie among the data
#'
#' A row can have every input within its range and still be unlike any row that was measured: a
#' very light car with a very large engine, say. A prediction there is a guess.
#'
#' A row is in the domain if it passes all of these tests.
#'
#' * **Range.** No input is more than a fifth of its range beyond it. Every category has occurred,
#'   and so has the combination of categories in an interaction. An input that never varied has the
#'   value that it had.
#' * **Leverage.** Its leverage in the linear model of the inputs is at most about twice the largest
#'   in the data. That refuses a row off a correlated cloud, off the plane of a mixture, or far from
#'   the other rows of its category.
#' * **Distance.** It is within reach of a training row. Each reaches as far as its own neighbours
#'   are, so the interior of a sparse design passes, and the middle of a ring or of a wide gap
#'   between clusters does not.
#' * **Aliases.** Where a linear model dropped a term that its runs could not tell from the others,
#'   the row's prediction does not depend on that term.
#'
#' With wide data (see [levnet()]), nearly every new row is beyond the range of some input. The
#' limits of the first two tests are then 1.4 times as far as training rows lie from the others.
#'
#' But for aliases, the domain depends on the inputs alone, and not on the response or the model.
#' A network's own leverage would not do, since its units level off far from the data. An input is
#' taken as the formula has it, such as `log(dose)`, but powers, products and splines of it add
#' nothing. Offsets and rows with a weight of 0 do not count.
#'
#' For a fit from [levdyn()], the first two tests apply to the lagged values that the model is fed
#' at its own horizon, its own outputs among them. A row that only sets the state gives `NA`.
#'
#' @inheritParams candidates
#' @param newdata A data frame, whose columns are matched by name. By default, the training rows.
#' @return A logical vector with a value for each row, which is `NA` where an input is missing.
#' @seealso [predict.levmodel()], whose intervals warn and widen outside the domain.
#' @examples
#' fit <- levnet(mpg ~ wt + disp, mtcars)
#' in_domain(fit, data.frame(wt = c(1.7, 5, 1.7), disp = c(80, 450, 450)))
#' @export
in_domain <- function(fit, newdata = NULL) {
  if (is_dynamic(fit)) {
    return(run_in_domain(open_dynamic(fit), newdata))
  }
  fit <- response_fits(fit)[[1]]
  variables <- new_variables(fit, newdata %||% fit$data)
  check_new_rows(fit, variables)
  inside <- locate_rows(fit, variables)$remoteness <= 1
  if (is.null(newdata)) unname(napredict(fit$na.action, inside)) else inside
}

# A fit that has held-out errors keeps its domain. For any other it would cost more than the fit.
with_domain <- function(fit) {
  if (has_held_out_errors(fit)) replace(fit, "domain", list(learn_domain(fit))) else fit
}

fit_domain <- function(fit) fit[["domain"]] %||% learn_domain(fit)

# What it takes to place any row.
learn_domain <- function(fit) {
  expressions <- coordinate_expressions(fit)
  columns <- coordinate_values(expressions, fit, fit$data)
  rows <- Reduce(`&`, lapply(columns, Negate(is.na)), (fit$weights %||% 1) > 0)
  if (!all(rows)) {
    columns <- lapply(columns, `[`, rows)
  }
  varies <- function(values) is.double(values) && diff(range(values)) > 1e-12 * max(abs(values))
  numeric <- vapply(columns, varies, NA)
  domain <- list(
    expressions = expressions, limits = lapply(columns[numeric], range),
    scales = vapply(columns[numeric], sd, 0),
    crossed = crossed_categories(fit, names(columns)[!numeric])
  )
  groups <- domain_groups(domain, columns)
  domain$levels <- lapply(groups, function(group) levels(droplevels(group)))
  z <- standard_coordinates(domain, columns, max(lengths(columns), 0))
  thin <- is_wide(fit$predictor) || ncol(z) >= max(nrow(z), wide_rules$least_inputs)
  codes <- Map(level_codes, groups, domain$levels)
  c(domain, list(
    thin = thin, margin = if (thin) thin_margin(z) else domain_rules$margin,
    leverage = if (thin) learn_thin_leverage(z, codes) else learn_leverage(z, codes),
    cover = if (ncol(z) > 0) learn_cover(z), box = learn_box(fit, domain),
    aliases = if (length(unmovable_terms(fit)) == 0) learn_aliases(fit)
  ))
}

# The factors among the coordinates, with each interaction of them and each constant as one more.
domain_groups <- function(domain, columns) {
  groups <- lapply(columns[!names(columns) %in% names(domain$limits)], function(values) {
    if (is.factor(values)) values else as.factor(signif(values, 10))
  })
  c(groups, lapply(domain$crossed, function(names) interaction(groups[names], drop = TRUE)))
}

level_codes <- function(group, levels) match(levels(group), levels)[group]

standard_coordinates <- function(domain, columns, n) {
  z <- matrix(0, n, length(domain$limits))
  columns <- columns[names(domain$limits)]
  for (j in seq_len(ncol(z))) {
    z[, j] <- (columns[[j]] - mean(domain$limits[[j]])) / domain$scales[j]
    release_temporaries(z)
  }
  z
}

# For each row, its `remoteness`, which is at most 1 in the domain and grows with the distance from
# it. `causes` lists, by coordinate, the rows that it alone puts outside.
locate_rows <- function(fit, variables, domain = fit_domain(fit)) {
  variables <- fill_new_data(fit, variables)
  columns <- coordinate_values(domain$expressions, fit, variables)
  n <- if (length(columns) > 0) length(columns[[1]]) else nrow(variables)
  codes <- Map(level_codes, domain_groups(domain, columns), domain$levels)
  z <- standard_coordinates(domain, columns, n)
  remoteness <- leverage_ratios(domain$leverage, z, codes)
  numbers <- columns[names(domain$limits)]
  beyond <- lapply(numbers, function(values) integer())
  for (j in seq_along(numbers)) {
    ratios <- range_ratios(numbers[[j]], domain$limits[[j]]) / domain$margin
    beyond[[j]] <- which(ratios > 1)
    remoteness <- pmax.int(remoteness, ratios, na.rm = TRUE)
  }
  causes <- c(lapply(codes, function(code) which(is.na(code))), beyond)
  undefined <- Reduce(`|`, lapply(columns, is.na), logical(n))
  if (!is.null(domain$cover)) {
    known <- !undefined & is.finite(remoteness)
    holes <- engine_reach_ratios(keep_rows(z, known), domain$cover)
    remoteness[known] <- pmax.int(remoteness[known], (holes > 1) * holes)
  }
  inside <- which(remoteness <= 1 & !undefined)
  if (!is.null(domain$aliases) && length(inside) > 0) {
    remoteness[needs_alias(fit, variables, domain$aliases, inside)] <- 2
  }
  # log(-1) is not missing, but impossible.
  if (any(undefined)) {
    remoteness[undefined] <- ifelse(are_given(fit, variables, domain)[undefined], Inf, NA)
  }
  list(remoteness = remoteness, causes = causes)
}

# Whether each row has all the variables of its coordinates. A series' first row lacks its lag.
are_given <- function(fit, variables, domain) {
  used <- names(variables) %in% all.vars(as.expression(domain$expressions))
  used <- Filter(is.atomic, variables[used])
  given <- if (length(used) > 0) complete.cases(used) else logical(nrow(variables))
  given & !"window" %in% unmovable_terms(fit)
}

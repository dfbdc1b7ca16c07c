# Quantities that draw on the separate fits of several groups. Their errors are independent, and
# each has its own noise.

# Whether an expression takes a parameter by the name of a group, as in half["treated"].
compares_groups <- function(fits, expressions) {
  skeleton <- Find(length, unclass(fits))$predictor$skeleton
  plain <- names(skeleton)[lengths(skeleton) == 1]
  any(vapply(expressions, FUN.VALUE = NA, function(one) {
    length(parameter_indices(rlang::quo_get_expr(one), plain)) > 0
  }))
}

# The `fits` that could be made, with their `estimates` side by side, the group that `owns` each,
# and the `positions` of each parameter, named by group.
joined_groups <- function(x) {
  fits <- lapply(Filter(length, as.list(x)), open_fit)
  sizes <- vapply(fits, function(fit) length(fit$coefficients), 0L)
  skeleton <- fits[[1]]$predictor$skeleton
  positions <- lapply(setNames(nm = names(skeleton)[lengths(skeleton) == 1]), function(name) {
    cumsum(sizes) - sizes + vapply(fits, function(fit) match(name, names(fit$coefficients)), 0L)
  })
  list(
    fits = fits, estimates = unlist(lapply(fits, `[[`, "coefficients")), positions = positions,
    owns = rep(seq_along(fits), sizes)
  )
}

# For each row of `slopes`, the `variance` of that quantity, its `df` by Welch and Satterthwaite,
# and its profile_reaches() and nuisance_ratios().
joined_errors <- function(joined, slopes, level, calibrated = FALSE) {
  sums <- data.frame(variance = numeric(nrow(slopes)), widened = 0, held = 0, spread = 0)
  for (k in unique(joined$owns[colSums(slopes != 0) > 0])) {
    fit <- joined$fits[[k]]
    own <- slopes[, joined$owns == k, drop = FALSE]
    df <- contrast_df(fit, own)
    variance <- residual_scale(fit)^2 * rowSums((own %*% covariance_root(fit))^2)
    widened <- variance * (profile_reaches(fit, own, level, calibrated) / t_quantile(level, df))^2
    held <- variance / nuisance_ratios(fit, own)^2
    sums <- sums + cbind(variance, widened, held, spread = ifelse(widened > 0, widened^2 / df, 0))
  }
  over <- function(a, b, otherwise) unname(ifelse(b > 0, a / b, otherwise))
  df <- over(sums$widened^2, sums$spread, Inf)
  list(
    variance = sums$variance, df = df, ratios = sqrt(over(sums$variance, sums$held, 1)),
    reaches = t_quantile(level, df) * sqrt(over(sums$widened, sums$variance, 1))
  )
}

contrast_table <- function(x, expressions, request) {
  if (request$method == "bootstrap") {
    levnet_abort(
      "unsupported", "A comparison of groups has no bootstrap. Index the parameters instead."
    )
  }
  joined <- joined_groups(x)
  quantities <- read_quantities(expressions, joined$estimates, joined$positions)
  errors <- unlist(lapply(joined$fits, coefficient_errors))
  used <- unique(joined$owns[Reduce(`|`, lapply(quantities, attr, "uses"))])
  lapply(joined$fits[used], require_full_rank)
  slopes <- do.call(rbind, lapply(quantities, quantity_slopes, joined$estimates, errors))
  found <- joined_errors(joined, slopes, request$level, request$method == "calibrated")
  table <- quantity_table(quantities, joined$estimates, sqrt(found$variance))
  if (request$method == "delta" || is_dependent(joined$fits[[1]])) {
    return(with_wald_limits(table, found$reaches))
  }
  squares <- function(quantity) joined_squares(joined, unique(joined$owns[attr(quantity, "uses")]))
  profiled_table(table, squares, quantities, errors, found$reaches * found$ratios)
}

# As loss_squares(), for those of the groups that are `used`. The others stay at their estimates.
joined_squares <- function(joined, used) {
  parts <- lapply(joined$fits[used], loss_squares)
  free <- unlist(lapply(used, function(k) which(joined$owns == k)))
  each <- function(theta, name) {
    Map(function(part, own) part[[name]](own), parts, split(theta, in_order(joined$owns[free])))
  }
  gather <- function(values) unlist(lapply(parts, values), use.names = FALSE)
  list(
    n = sum(gather(function(part) part$n)), theta = gather(function(part) part$theta),
    coefficients = function(theta) replace(joined$estimates, free, theta),
    slopes = diag(length(joined$estimates))[, free, drop = FALSE],
    box = lapply(c(lower = "lower", upper = "upper"), function(end) {
      gather(function(part) part$box[[end]])
    }),
    values = function(theta) unlist(each(theta, "values"), use.names = FALSE),
    jacobian = function(theta) block_diagonal(each(theta, "jacobian"))
  )
}

block_diagonal <- function(blocks) {
  rows <- rep(seq_along(blocks), vapply(blocks, nrow, 0L))
  columns <- rep(seq_along(blocks), vapply(blocks, ncol, 0L))
  replace(matrix(0, length(rows), length(columns)), outer(rows, columns, `==`), unlist(blocks))
}

# Where a committee shows its members in place of coefficients.

describe_model.levnet_committee <- function(fit) {
  member <- if (all(fit$degree == 1)) "network" else "model"
  second <- second_layers(fit)
  paste0(
    "Committee of ", count_of(length(fit$members), member), " with ",
    paste(unique(range(fit$size + second)), collapse = " to "), " hidden units",
    if (any(second > 0)) sprintf(" (%d in two layers)", sum(second > 0)), " and ",
    sprintf("%.1f", fit$edf), " effective parameters"
  )
}

#' @export
tidy.levnet_committee <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  x <- open_fit(x, ...)
  weight <- x$shares %||% (1 / length(x$members))
  scores <- lapply(setNames(nm = c("edf", "rss", "loo_rmse")), member_column, fit = x)
  as_tidy(data.frame(
    member = x$members, x[c("size", "decay")], scores, weight, degree = x$degree,
    second = second_layers(x)
  ))
}

changed_call.levnet_committee <- function(fit, call, changes) {
  n <- if ("n" %in% names(changes)) changes[["n"]] else fit$specification$committee$n
  call <- changed_call.levmodel(fit, call, changes[names(changes) != "n"])
  bquote(levnet::committee(.(call), n = .(n)))
}

# For each member, the units of its second layer, or 0.
second_layers <- function(fit) vapply(fit$minima, function(own) sum(own$layers[-1]), 0L)

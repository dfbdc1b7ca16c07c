# Where a committee shows its members in place of coefficients.

describe_model.levnet_committee <- function(fit) {
  member <- if (all(fit$degree == 1)) "network" else "model"
  second <- second_sizes(fit$pool)[fit$members]
  paste0(
    "Committee of ", count_of(length(fit$members), member), " with ",
    paste(unique(range(fit$size + second)), collapse = " to "), " hidden units",
    if (any(second > 0)) sprintf(" (%d in two layers)", sum(second > 0)), " and ",
    sprintf("%.1f", fit$edf), " effective parameters"
  )
}

#' @export
tidy.levnet_committee <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  columns <- c("size", "decay", "edf", "rss", "loo_rmse")
  x <- open_fit(x, ...)
  weight <- x$shares %||% (1 / length(x$members))
  members <- candidates(x)[x$members, ]
  as_tidy(data.frame(member = x$members, members[columns], weight, members[c("degree", "second")]))
}

changed_call.levnet_committee <- function(fit, call, changes) {
  n <- if ("n" %in% names(changes)) changes[["n"]] else fit$specification$committee$n
  call <- changed_call.levmodel(fit, call, changes[names(changes) != "n"])
  bquote(levnet::committee(.(call), n = .(n)))
}

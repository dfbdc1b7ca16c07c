# What the likelihoods of classes share.

parse_response.levnet_classes <- function(likelihood, frame) {
  y <- frame[[1]]
  if (NCOL(y) > 1) {
    table <- count_table(frame)
    response <- list(y = table$shares, trials = table$trials)
    response$levels <- make.unique(colnames(y) %||% as.character(seq_len(ncol(y))))
  } else {
    check_identifier(if (is.numeric(y)) factor(y) else y, names(frame)[1])
    classes <- if (is.logical(y)) factor(y, c(FALSE, TRUE)) else factor(y)
    response <- list(y = outer(as.integer(classes), seq_len(nlevels(classes)), `==`) + 0)
    response$levels <- levels(classes)
  }
  if (ncol(response$y) == 2) replace(response, "y", list(response$y[, 2])) else response
}

# A response with a column of counts for each class.
count_table <- function(frame, n_classes = ncol(frame[[1]]), whole = TRUE) {
  counts <- frame[[1]]
  if (!is.numeric(counts) || ncol(counts) != n_classes) {
    levnet_abort(
      "response", "{.var {names(frame)[1]}} must hold counts: two columns, or one for each class."
    )
  }
  trials <- unname(rowSums(check_counts(counts, frame, whole)))
  list(shares = unname(counts) / (trials + (trials == 0)), trials = trials)
}

check_response.levnet_classes <- function(likelihood, response, name) {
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

most_probable <- function(predicted, levels, ordered = FALSE) {
  codes <- if (is.matrix(predicted)) max.col(predicted, "first") else 1 + (predicted > 0.5)
  factor(levels[codes], levels, ordered = ordered)
}

# A residual is the share of the second class less its probability or, with more classes, the
# probability that went to other classes than those observed.
prediction_losses.levnet_classes <- function(likelihood, y, link) {
  observed <- response_columns(y, likelihood$levels)
  means <- all_means(likelihood, link)
  list(
    residuals = if (is.matrix(y)) rowSums(pmax(observed - means, 0)) else y - means[, 2],
    losses = 1 - observed[cbind(seq_len(nrow(means)), max.col(means, "first"))],
    loss = "misclassification"
  )
}

# In the form in which the classes were given.
draw_response.levnet_classes <- function(likelihood, fit, dispersion) {
  given <- fit$model[[1]]
  shares <- response_columns(fit$fitted.values, fit$levels)
  # As in glm(), a proportion's weights are its trials, even where all were observed as 0 or 1.
  weights <- fit$prior.weights
  counted <- is.numeric(given) && length(fit$levels) == 2 &&
    (!all(given %in% 0:1) || isTRUE(all.equal(weights, round(weights))) && any(weights > 1))
  trials <- fit$trials %||% if (counted) round(weights) else 1
  draw <- function(row, size) rmultinom(1, size, shares[row, ])
  counts <- if (!identical(likelihood$dispersion, 1)) {
    chances <- runif(nrow(shares))
    seconds <- trials * response_quantile(likelihood, chances, shares[, 2], trials, dispersion)
    cbind(trials - seconds, seconds, deparse.level = 0)
  } else {
    t(mapply(draw, seq_len(nrow(shares)), trials))
  }
  if (is.matrix(given)) {
    successes_first <- fit$specification$family$family != "multinomial"
    `dimnames<-`(if (successes_first) counts[, 2:1] else counts, dimnames(given))
  } else if (is.numeric(given) && ncol(counts) == 2) {
    counts[, 2] / trials
  } else {
    factor(fit$levels[max.col(counts, "first")], fit$levels)
  }
}

# Whether a new response is a number, and not a class.
has_numeric_outcome <- function(fit) {
  is.null(fit$levels) || length(fit$levels) == 2 && (any(fit$trials > 1) || !all(fit$y %in% 0:1))
}

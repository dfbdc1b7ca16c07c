# The rows that could beat the best so far. All is on the scale of the normal scores of the runs'
# merit, where one wild run or a long tail cannot set the scale.

hoping <- list(
  apart = 0.05, # of the ranges, between the picks of a batch
  most_lead = 1, # a prediction beyond the best run counts for no more than this over it
  most_runs = 400, # the best half and a spread of the others carry the surface,
  tuning_runs = 120 # and fewer choose its lengths
)

observed_merit <- function(goals) {
  merit(goals, lapply(goals, function(goal) goal$fit$y[weighted_rows(goal$fit)]))
}

# A rising function from merit to the normal scores of those `observed`.
score_scale <- function(observed) {
  scores <- qnorm(rank(observed) / (length(observed) + 1))
  if (max(observed) == min(observed)) {
    return(function(merit) 0 * merit)
  }
  slope <- diff(range(scores)) / diff(range(observed))
  function(merit) {
    lead <- slope * (merit - pmin(pmax(merit, min(observed)), max(observed)))
    approx(observed, scores, merit, rule = 2, ties = mean)$y + hoping$most_lead * tanh(lead)
  }
}

# The runs and the new rows, with each column between 0 and 1. A number lies halfway between its
# value and its rank, which spreads a skewed input out.
unit_coordinates <- function(fit, newdata) {
  expressions <- coordinate_expressions(fit)
  old <- coordinate_values(expressions, fit, training_inputs(fit))
  new <- coordinate_values(expressions, fit, new_variables(fit, newdata))
  columns <- Map(old, new, f = function(old, new) {
    if (is.factor(old)) {
      return(outer(c(as.character(old), as.character(new)), levels(old), `==`) / sqrt(2))
    }
    values <- replace(c(old, new), !is.finite(c(old, new)), NA)
    shares <- function(x) (x - min(x, na.rm = TRUE)) / max(diff(range(x, na.rm = TRUE)), 1e-300)
    (shares(values) + shares(rank(values, na.last = "keep"))) / 2
  })
  if (length(columns) == 0) {
    levnet_abort("unsupported", "The model has no input to choose.")
  }
  do.call(cbind, unname(columns))
}

# The model's hopeful merit, as a function of the share of its errors that is `left` at each row.
model_hope <- function(goals, newdata) {
  bands <- lapply(goals, function(goal) predicted_band(goal$fit, newdata, 2 * pnorm(1) - 1))
  function(left) {
    merit(goals, Map(goals, bands, f = function(goal, band) {
      # A model that goes through every run has no limits.
      reach <- function(limit) {
        gap <- left * ((limit %||% band$fit) - band$fit)
        band$fit + replace(gap, !is.finite(gap), 0)
      }
      ends <- goal$wanted
      aim <- if (length(goals) == 1) mean(ends) else pmin(pmax(band$fit, ends[1]), ends[2])
      pmin(pmax(aim, reach(band$lwr)), reach(band$upr))
    }))
  }
}

# The model's share of the opinion, by the inverse square of each one's held-out squared error.
model_share <- function(goals, scale, scores, surface) {
  held_out <- merit(goals, lapply(goals, function(goal) {
    fit <- goal$fit
    errors <- held_out_predictions(fit, error_groups(fit, model_inputs(fit)))$residuals
    fit$y[weighted_rows(fit)] - errors
  }))
  own <- mean((scores - scale(held_out))[surface$runs]^2, na.rm = TRUE)
  share <- 1 / (1 + (own / mean(surface$errors^2))^2)
  if (is.na(share)) 0.5 else share
}

# The first rows of `newdata` may be `pending`.
hopeful_rows <- function(goals, newdata, n, pending = 0) {
  observed <- observed_merit(goals)
  scale <- score_scale(observed)
  scores <- scale(observed)
  x <- unit_coordinates(goals[[1]]$fit, newdata)
  hope <- model_hope(goals, newdata)
  made <- seq_along(observed)
  open <- which(complete.cases(take(x, -made)) & !is.na(hope(1)))
  pending <- sum(open <= pending)
  picked <- integer(pending + check_count(n, highest = length(open) - pending))
  new <- take(x, length(made) + open)
  surface <- smooth_surface(take(x, made), scores, new)
  share <- model_share(goals, scale, scores, surface)
  variances <- surface$variances
  nearest <- rep(Inf, length(open))
  learnt <- matrix(0, length(open), 0)
  for (k in seq_along(picked)) {
    left <- replace(numeric(nrow(newdata)), open, sqrt(variances / surface$variances))
    worth <- share * scale(hope(left)[open]) + (1 - share) * (surface$means + sqrt(variances))
    worth[picked] <- NA
    best <- picked[k] <- if (k <= pending) {
      k
    } else {
      order(nearest < hoping$apart | is.na(worth), -worth)[1]
    }
    # A measurement there would tell this much of every row.
    told <- surface$covariances(best) - drop(learnt %*% learnt[best, ])
    learnt <- cbind(learnt, told / sqrt(max(told[best], 0) + surface$noise))
    variances <- pmax(variances - learnt[, k]^2, 0)
    nearest <- pmin(nearest, sqrt(colMeans((t(new) - new[best, ])^2)))
  }
  open[picked[seq_along(picked) > pending]]
}

# Two classes. The mean is the probability of the second.

binomial_likelihood <- function(family, levels = NULL) {
  linked_likelihood(
    c("binomial", "classes"), family, variances$`mu(1-mu)`, levels, dispersion = 1,
    canonical = family$link == "logit"
  )
}

parse_response.levnet_binomial <- function(likelihood, frame) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (NCOL(y) > 1) {
    table <- count_table(frame, n_classes = 2, whole = !is.null(likelihood$dispersion))
    return(list(y = table$shares[, 1], trials = table$trials, levels = c("0", "1")))
  }
  if (is.numeric(y)) {
    outside <- y < 0 | y > 1
    if (any(outside)) {
      levnet_abort("response", c(
        "A binomial response lies between 0 and 1, but {.var {name}} has {y[outside][1]} in
         {name_rows(row.names(frame)[outside])}.",
        i = "Make it a factor, or give {.code cbind(successes, failures)}."
      ))
    }
    if (!is.null(likelihood$dispersion)) {
      check_counts(y * if (all(y %in% 0:1)) 1 else frame_weights(frame) %||% 1, frame)
    }
    return(list(y = as.double(y), levels = c("0", "1")))
  }
  response <- NextMethod()
  if (length(response$levels) > 2) {
    levnet_abort("response", c(
      "{.var {name}} has {length(response$levels)} classes, and a binomial response has two.",
      i = "Use {.code family = \"multinomial\"}."
    ))
  }
  response
}

all_means.levnet_binomial <- function(likelihood, link) {
  cbind(likelihood$links$rest(link), likelihood$links$mean(link), deparse.level = 0)
}

log_likelihood.levnet_binomial <- function(likelihood, fit, deviance) {
  rows <- weighted_rows(fit)
  y <- fit$y[rows]
  # Weights that are not whole numbers still make sense for 0 and 1.
  trials <- fit$trials[rows] %||% 1
  saturated <- if (all(y %in% 0:1)) 0 else -binomial()$aic(y, trials, y, row_weights(fit), 0) / 2
  structure(saturated - deviance / 2, df = 0)
}

# The share of successes among as many trials as the weight.
response_quantile.levnet_binomial <- function(likelihood, p, means, weights, dispersion) {
  trials <- pmax(round(weights), 1)
  if (dispersion > 1) {
    return(share_quantile(p, means, trials, dispersion))
  }
  qbinom(p, trials, means) / trials
}

likelihood_words.levnet_binomial <- function(likelihood, response) {
  replace(NextMethod(), "mean", if (identical(likelihood$levels, c("0", "1"))) {
    paste("Probability of", sub("^cbind[(]([[:alnum:]._]+),.*", "\\1", response))
  } else {
    paste("Probability that", response, "is", likelihood$levels[2])
  })
}

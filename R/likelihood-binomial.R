# Two classes. The output is the log odds of the second.

binomial_likelihood <- function(levels = NULL) {
  kinds <- c("binomial", "classes", "deviance")
  new_likelihood(kinds, "binomial", "logit", levels, stats = binomial)
}

parse_response.levnet_binomial <- function(likelihood, frame) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (NCOL(y) > 1) {
    table <- count_table(frame, n_classes = 2)
    return(list(y = table$shares[, 1], trials = table$trials, levels = c("0", "1")))
  }
  if (is.numeric(y)) {
    if (any(y < 0 | y > 1)) {
      levnet_abort("response", c(
        "A binomial response lies between 0 and 1, but {.var {name}} has {y[y < 0 | y > 1][1]}.",
        i = "Make it a factor, or give {.code cbind(successes, failures)}."
      ))
    }
    check_counts(y * if (all(y %in% 0:1)) 1 else frame_weights(frame) %||% 1, frame)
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

inverse_link.levnet_binomial <- function(likelihood, link) plogis(link)

link_variance.levnet_binomial <- function(likelihood, link) dlogis(link)

all_means.levnet_binomial <- function(likelihood, link) cbind(plogis(-link), plogis(link))

likelihood_words.levnet_binomial <- function(likelihood, response) {
  replace(NextMethod(), "mean", if (identical(likelihood$levels, c("0", "1"))) {
    paste("Probability of", response)
  } else {
    paste("Probability that", response, "is", likelihood$levels[2])
  })
}

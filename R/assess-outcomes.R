# Responses, predictions and losses in one form for all models. Two classes are 0 and 1, or a
# proportion, and are predicted by the probability of the second. More classes are a factor, and are
# predicted by a matrix of probabilities.

family_name <- function(fit) {
  family <- if (is.list(fit)) fit[["family"]]
  if (inherits(family, "family")) family$family else "gaussian"
}

is_gaussian_regression <- function(fit, sample) {
  is.null(sample$levels) && !is_censored(sample) && family_name(fit) == "gaussian"
}

known_dispersion <- function(fit) {
  if (inherits(fit, "levmodel")) {
    likelihood_of(open_fit(fit))$dispersion
  } else if (family_name(fit) %in% c("binomial", "poisson")) {
    1
  }
}

is_binomial <- function(fit) family_name(fit) %in% c("binomial", "quasibinomial")

# Some models take numbers for classes, and others take a logical for a number.
reads_classes <- function(fit, response) {
  told <- c(if (inherits(fit, "rpart")) fit$method, fit[["specification"]]$family$family)
  numeric_model <- (inherits(fit, "lm") || !is.null(fit[["specification"]])) && !is_binomial(fit)
  any(told %in% c("class", "multinomial", "ordinal")) ||
    (is_categorical(response) && !numeric_model)
}

read_outcome <- function(fit, response) {
  binary_levels <- if (is_binomial(fit)) c("0", "1")
  if (is_censored_column(response)) {
    read <- censored_response(response)
    return(list(observed = read$y, limits = read$limits, trials = rep(1, length(read$y))))
  }
  if (NCOL(response) == 2 && is_binomial(fit)) {
    trials <- unname(rowSums(response))
    return(list(observed = unname(response[, 1]) / trials, trials = trials, levels = binary_levels))
  }
  if (NCOL(response) > 1) {
    levnet_abort("response", "The response has {NCOL(response)} columns, and a risk needs one.")
  }
  ones <- rep(1, NROW(response))
  if (!reads_classes(fit, response)) {
    return(list(observed = as.double(response), trials = ones, levels = binary_levels))
  }
  # Test rows may lack a class that the fit knows.
  known <- if (is.logical(response)) c(FALSE, TRUE) else class_levels(fit, response)
  classes <- unname(factor(response, known))
  if (nlevels(classes) == 2 || is_binomial(fit)) {
    second <- as.numeric(as.integer(classes) > 1)
    list(observed = second, trials = ones, levels = levels(classes)[1:2])
  } else {
    list(observed = classes, trials = ones, levels = levels(classes))
  }
}

class_levels <- function(fit, response) {
  known <- fit[["levels"]] %||% attr(fit, "ylevels") %||% levels(fit[["model"]][[1]])
  union(known, levels(factor(response)))
}

# Means or probabilities, where predict() would by default give a link, a class or a list.
model_predictions <- function(fit, newdata) {
  ask <- function(type = NULL) {
    rows <- if (!is.null(newdata)) list(newdata = quote(newdata))
    do.call(predict, c(list(quote(fit)), rows, type = type))
  }
  predicted <- ask(if (inherits(fit, "glm")) "response")
  for (type in c("probs", "prob")) {
    probabilities <- if (is.factor(predicted)) if_possible(suppressWarnings(ask(type)))
    predicted <- if (is.numeric(probabilities)) probabilities else predicted
  }
  if (is.list(predicted)) {
    predicted <- if (is.data.frame(predicted)) as.matrix(predicted) else predicted[["posterior"]]
  }
  if (!is.numeric(predicted) && !is.factor(predicted)) {
    levnet_abort("unsupported", "{.fn predict} gives neither numbers nor classes for this model.")
  }
  predicted
}

# NULL for `newdata` gives the training rows.
risk_predictions <- function(fit, newdata, levels) {
  fit <- chosen_fit(fit)
  predicted <- model_predictions(fit, newdata)
  # A fold that lacks all but two classes predicts the second of those.
  seen <- fit[["levels"]] %||% fit[["lev"]]
  if (length(levels) > 2 && length(seen) == 2 && is.numeric(predicted) && NCOL(predicted) == 1) {
    predicted <- `colnames<-`(cbind(1 - predicted, predicted), seen)
  }
  if (is.factor(predicted)) {
    predicted <- outer(as.character(predicted), setNames(nm = levels), `==`) + 0
  }
  if (length(levels) > 2 && is.null(dim(predicted))) {
    predicted <- t(predicted)
  }
  if (NCOL(predicted) == 1) {
    return(as.vector(predicted))
  }
  # A class that the training rows lacked has probability 0.
  probabilities <- matrix(0, nrow(predicted), length(levels), dimnames = list(NULL, levels))
  probabilities[, colnames(predicted)] <- predicted
  if (length(levels) == 2) unname(probabilities[, 2]) else probabilities
}

probability_of <- function(observed, predicted) predicted[cbind(seq_along(observed), observed)]

standard_losses <- list(
  squared = function(observed, predicted) {
    if (is.matrix(predicted)) {
      rowSums(predicted^2) + 1 - 2 * probability_of(observed, predicted)
    } else {
      (observed - predicted)^2
    }
  },
  absolute = function(observed, predicted) abs(observed - predicted),
  misclassification = function(observed, predicted) {
    if (is.matrix(predicted)) {
      as.numeric(max.col(predicted, "first") != as.integer(observed))
    } else {
      abs(observed - (predicted > 0.5))
    }
  },
  log = function(observed, predicted) {
    if (is.matrix(predicted)) {
      return(-log(probability_of(observed, predicted)))
    }
    -ifelse(observed > 0, observed * log(predicted), 0) -
      ifelse(observed < 1, (1 - observed) * log1p(-predicted), 0)
  }
)

# A list of the loss's `name` and its function, `compute`.
as_loss <- function(loss, sample) {
  if (is_censored(sample) && !identical(loss %||% "squared", "squared")) {
    levnet_abort("unsupported", "A censored response has only the squared {.arg loss}.")
  }
  if (is.function(loss)) {
    return(list(name = "custom", compute = loss))
  }
  classes <- !is.null(sample$levels)
  usable <- if (classes) c("misclassification", "log", "squared") else c("squared", "absolute")
  name <- check_choice(loss %||% usable, usable, "loss")
  list(name = name, compute = standard_losses[[name]])
}

# A loss may give a value per row, or their mean, as boot::cv.glm()'s cost does.
compute_loss <- function(loss, observed, predicted) {
  values <- with_levnet_errors(loss$compute(observed, predicted), "loss", "`loss` failed.")
  if (!(is.numeric(values) || is.logical(values)) || !length(values) %in% c(1, length(observed))) {
    levnet_abort("loss", "{.arg loss} must give a number for each of the rows, or one for all.")
  }
  rep_len(as.double(values), length(observed))
}

# The squared errors of some `rows` of a censored sample, as the stated error has them.
censored_losses <- function(sample, rows, predicted) {
  y <- response_at(
    list(y = sample$observed, limits = sample$limits, weights = sample$weights), rows
  )
  prediction_losses(censored_likelihood(gaussian_family), y, predicted)$losses
}

require_uncensored <- function(training, what) {
  if (is_censored(training)) {
    levnet_abort("unsupported", "{what} needs the value of every row, and some are censored.")
  }
}

# What a summary says in words of the model and of how it was chosen.

# Those results of model_kind() in words, simplest first.
describe_kinds <- function(kinds) {
  words <- c(
    `0 plain` = "a linear model", `0 quadratic` = "a quadratic surface", `1 plain` = "a network",
    `1 peak` = "a single peak", `1 quadratic` = "a network over a quadratic surface",
    `2 plain` = "a network with two layers", `2 quadratic` = "two layers over a quadratic surface"
  )
  unname(words[names(words) %in% kinds])
}

describe_choice <- function(fit) {
  won <- describe_kinds(model_kind(fit$size, second_layers(fit), member_column(fit, "form")))
  lost <- setdiff(describe_kinds(fit$overview$kinds), won)
  if (length(won) + length(lost) > 1 && !isTRUE(fit$by_hand)) {
    strwrap(cli::pluralize(
      if (length(won) > 1) "It averages these kinds of model: {won}." else "The search chose {won}",
      if (length(won) == 1) " over {lost}." else ""
    ))
  }
}

fit_notes <- function(fit) {
  c(
    if (!is.null(fit$noise_model)) describe_noise(fit) else describe_calibration(fit),
    describe_dispersion(fit), describe_mixture(fit), describe_basis_errors(fit),
    if (is_nls(fit)) formula_notes(fit), describe_monotone(fit),
    if (is_linear(fit) && fit$degree == 2) describe_surface(fit),
    if (any(fit$held_out)) {
      paste("The fit stopped early, with", count_of(sum(fit$held_out), "row"), "held out.")
    },
    if (isTRUE(fit$by_hand)) "This minimum was chosen with use_candidate()."
  )
}

suggest_committee <- function(fit, loo) {
  gap <- if (fit$rivals$seen && has_hidden_units(fit)) rival_disagreement(fit, loo)
  if (!is.null(gap)) {
    paste(
      "Other minima fit about as well and differ by", gap,
      "of the error, so committee() is likely to predict clearly better."
    )
  }
}

describe_monotone <- function(fit) {
  signs <- fit$specification[["monotone"]]
  if (!is.null(signs)) {
    ways <- paste(ifelse(signs > 0, "never falls", "never rises"), "with", names(signs))
    held <- if (is_linear(fit)) names(estimated_coefficients(fit))[is_fixed(fit)]
    paste0(
      "The output ", list_some(ways, 10), ".",
      if (length(held) > 0) paste0(" That holds the slope of ", list_some(held, 10), " at 0.")
    )
  }
}

formula_notes <- function(fit) {
  formula <- fit$predictor$formula
  names <- setdiff(free_variables(rlang::f_rhs(formula)), names(fit$predictor$skeleton))
  constants <- describe_constants(formula, names)
  c(
    if (any(is_fixed(fit))) {
      paste0("Held fixed: ", list_some(names(fit$coefficients)[is_fixed(fit)], 10), ".")
    },
    if (length(constants) > 0) paste0("Taken as constant: ", list_some(constants, 10), "."),
    describe_responses(fit), describe_times(fit$predictor, fit$data),
    describe_twins(fit),
    if (isTRUE(fit[["findings"]]$rescue)) "The start did poorly, and a search found this one."
  )
}

describe_responses <- function(fit) {
  if (!is.null(fit$noise_model[["levels"]]) && likelihood_of(fit)$plain) {
    sigmas <- signif(response_sigmas(fit), 3)
    paste0("Each response has its own noise: ", list_some(paste(names(sigmas), sigmas), 12), ".")
  }
}

describe_calibration <- function(fit) {
  uneven <- uneven_noise(fit)
  along <- uneven$along %||% scatter_variables(fit$calibration, fit$columns$names[fit$columns$kept])
  if (length(along) > 0) {
    paste0(
      "The noise varies with ", paste(along, collapse = " and "), if (is.null(uneven)) {
        ", and so do the intervals."
      } else {
        ". confint() and derived() allow for that, and the standard errors do not: see `noise`."
      }
    )
  }
}

describe_tame_error <- function(fit, discounted, groups) {
  if (NROW(discounted) > 0) {
    tame <- !fit$rows[weighted_rows(fit)] %in% discounted$row
    held <- held_out_predictions(fit, groups)
    risk <- weighted.mean(held$losses[tame], prior_weights(fit)[tame], na.rm = TRUE)
    paste0("Without the discounted rows, the RMSE on new data is ", signif(sqrt(risk), 3), ".")
  }
}

describe_dispersion <- function(fit) {
  likelihood <- likelihood_of(fit)
  if (is.null(likelihood$dispersion) && !likelihood$plain) {
    paste0("The dispersion is estimated as ", format(residual_scale(fit)^2, digits = 4), ".")
  }
}

describe_noise <- function(fit) {
  model <- fit$noise_model
  if (is.null(model[["scatter"]])) {
    return(NULL)
  }
  levels <- signif(sigma(fit) * sqrt(range(relative_noise(fit))), 3)
  variables <- list_some(sub("^[.]fitted$", "the mean", all.vars(model$terms)))
  if (identical(vapply(model$scatter$terms, `[[`, "", "kind"), c("level", "power"))) {
    variables <- paste("the mean to the power", signif(model$scatter$theta[2], 2))
  }
  paste0("The noise varies with ", variables, ", from ", levels[1], " to ", levels[2], ".")
}

describe_mixture <- function(fit) {
  vapply(fit$columns$mixtures, function(parts) {
    names <- fit$columns$names[parts]
    as.character(cli::pluralize(
      "{names} have a constant sum, as in a mixture. The others fix {names[length(names)]}, so it ",
      "has no coefficients, and theirs are the effects of replacing it."
    ))
  }, "")
}

describe_surface <- function(fit) {
  products <- fit$predictor$products
  aliased <- products$names[!products$kept]
  c(
    if (is_penalised(fit)) {
      "A decay shrinks the surface's coefficients, so they are smaller than those of lm()."
    },
    if (length(aliased) > 0) {
      sprintf("These runs cannot tell %s from the other terms.", list_some(aliased, 10))
    }
  )
}

# A twin that is the fit's rival has had its warning.
describe_twins <- function(fit) {
  rival <- fit[["findings"]]$rival_theta
  twins <- Filter(function(twin) is.null(rival) || !is_same_point(twin, rival), fit_twins(fit))
  if (length(twins) > 0) {
    paste0(
      "Parameters can change places: the curve is the same with ",
      describe_values(twins[[1]], fit$coefficients), ". A start or a bound chooses."
    )
  }
}

# What the numbers of the times in a formula count, as sentences.
describe_times <- function(predictor, data) {
  rhs <- rlang::f_rhs(predictor$learnt %||% predictor$formula)
  env <- environment(predictor$formula)
  parts <- if (!is.null(predictor$learnt)) constant_parts(rhs, names(predictor$skeleton))
  unique(unlist(lapply(parts, function(part) {
    if (!rlang::is_call(part, "as.numeric", n = 1)) {
      return(NULL)
    }
    value <- if_possible(evaluate_quietly(part[[2]], data, env))
    unit <- if (inherits(value, "difftime")) {
      units(value)
    } else if (is_time(value)) {
      paste(if (inherits(value, "Date")) "days" else "seconds", "since 1970-01-01")
    }
    written <- if (rlang::is_call(part[[2]], "units<-")) part[[c(2, 2)]] else part[[2]]
    if (!is.null(unit)) paste0("The model counts ", deparse1(written), " in ", unit, ".")
  })))
}

# An engine for parsnip::mlp(). It is registered whenever both packages are loaded, on workers too.

register_with_parsnip <- function(...) {
  if ("levnet" %in% parsnip::get_from_env("mlp")$engine) {
    return(invisible())
  }
  for (mode in c("regression", "classification")) {
    parsnip::set_model_engine("mlp", mode, "levnet")
    parsnip::set_dependency("mlp", "levnet", "levnet", mode)
    parsnip::set_fit("mlp", mode, "levnet", list(
      interface = "formula", protect = c("formula", "data", "weights"),
      func = c(pkg = "levnet", fun = "levnet_parsnip"), defaults = list()
    ))
    parsnip::set_encoding("mlp", mode, "levnet", list(
      predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
      allow_sparse_x = FALSE
    ))
    predictions <- parsnip_predictions(mode)
    for (type in names(predictions)) {
      parsnip::set_pred("mlp", mode, "levnet", type, predictions[[type]])
    }
  }
  dial <- function(name, ...) list(pkg = "dials", fun = name, ...)
  parsnip::set_model_arg("mlp", "levnet", "hidden_units", "size", dial("hidden_units"), FALSE)
  # In powers of ten. Far below that, a decay on standardised data does nothing.
  parsnip::set_model_arg(
    "mlp", "levnet", "penalty", "decay", dial("penalty", range = c(-3, 1)), FALSE
  )
  # parsnip drops in silence any argument that an engine does not claim.
  for (name in c("activation", "dropout", "epochs", "learn_rate")) {
    parsnip::set_model_arg("mlp", "levnet", name, name, dial(name), FALSE)
  }
}

#' The function that parsnip calls
#'
#' Calls [levnet()], with a warning for each argument of `parsnip::mlp()` that it cannot follow.
#'
#' @param ... Passed to [levnet()].
#' @param activation,dropout,epochs,learn_rate As in `parsnip::mlp()`.
#' @return A fit.
#' @keywords internal
#' @export
levnet_parsnip <- function(..., activation = "tanh", dropout = 0, epochs = NULL,
                           learn_rate = NULL) {
  reasons <- c(
    activation = if (!identical(activation, "tanh")) "The hidden units are always tanh.",
    dropout = if (!isTRUE(dropout == 0)) "Use `penalty` in place of dropout.",
    epochs = if (!is.null(epochs)) "The fit runs to a minimum.",
    learn_rate = if (!is.null(learn_rate)) "The solver chooses its own steps."
  )
  if (length(reasons) > 0) {
    levnet_warn("unused_argument", c(
      "The levnet engine ignores {.arg {names(reasons)}}.", rlang::set_names(reasons, "i")
    ))
  }
  call <- match.call()
  call <- call[!rlang::names2(call) %in% c("activation", "dropout", "epochs", "learn_rate")]
  call[[1]] <- quote(levnet::levnet)
  eval(call, parent.frame())
}

parsnip_predictions <- function(mode) {
  prediction <- function(post = NULL, ...) {
    arguments <- list(object = quote(object$fit), newdata = quote(new_data), ...)
    list(pre = NULL, post = post, func = c(fun = "predict"), args = arguments)
  }
  with_interval <- function(type, interval, post) {
    columns <- function(result, object) {
      table <- post(result$fit, object)
      if (object$spec$method$pred[[type]]$extras$std_error && is.null(dim(result$se.fit))) {
        table$.std_error <- unname(result$se.fit)
      }
      table
    }
    prediction(
      function(result, object) {
        if (!has_responses(object$fit)) {
          return(as_tidy(columns(result, object)))
        }
        as_tidy(do.call(cbind, unname(Map(result, names(result), f = function(own, name) {
          rlang::set_names(columns(own, object), paste0, "_", name)
        }))))
      },
      interval = interval, level = quote(level), se.fit = TRUE
    )
  }
  limits <- function(values, object) {
    data.frame(.pred_lower = values[, "lwr"], .pred_upper = values[, "upr"])
  }
  means <- function(result, object) if (is.matrix(result)) as.data.frame(result) else unname(result)
  if (mode == "regression") {
    return(list(
      numeric = prediction(means), raw = prediction(),
      conf_int = with_interval("conf_int", "confidence", limits),
      pred_int = with_interval("pred_int", "prediction", limits)
    ))
  }
  list(
    class = prediction(function(result, object) factor(unname(result), object$lvl), type = "class"),
    prob = prediction(function(result, object) {
      as_tidy(class_table(result, object$fit, object$lvl))
    }),
    raw = prediction(), conf_int = with_interval("conf_int", "confidence", class_limits)
  )
}

# A column for each of `levels`, some of which the fit may never have seen.
class_table <- function(probabilities, fit, levels) {
  known <- response_columns(probabilities, fit$levels)
  positions <- match(levels, fit$levels, ncol(known) + 1)
  columns <- cbind(known, numeric(nrow(known)))[, positions, drop = FALSE]
  list2DF(setNames(matrix_columns(columns), levels))
}

class_limits <- function(values, object) {
  fit <- object$fit
  ends <- lapply(c("lwr", "upr"), function(end) {
    as.list(class_table(if (is.list(values)) values[[end]] else values[, end], fit, object$lvl))
  })
  # The first of two classes has its limits the other way round.
  limits <- c(Map(pmin, ends[[1]], ends[[2]]), Map(pmax, ends[[1]], ends[[2]]))
  names(limits) <- paste0(
    rep(c(".pred_lower_", ".pred_upper_"), each = length(object$lvl)), object$lvl
  )
  list2DF(limits[order(rep(seq_along(object$lvl), 2))])
}

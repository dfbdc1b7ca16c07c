#' Fit again with changed arguments
#'
#' Works as [update()] does for [lm()]. For a [levnls()] fit, a `.` in the new formula stands for
#' that side of the old one, as an expression, and the old estimates are the new start.
#'
#' @param object A fit.
#' @param formula. Changes to the formula.
#' @param ... Arguments to change. `NULL` removes one.
#' @param evaluate Whether to fit, or to return the call.
#' @return A fit, or a call.
#' @examples
#' fit <- levnet(mpg ~ wt, mtcars, size = 1)
#' update(fit, . ~ . + hp, size = 2)
#'
#' decay <- levnls(conc ~ a * exp(-b * time), Indometh, start = list(a = 1, b = 1))
#' update(decay, . ~ . + level, start = c(coef(decay), level = 0))
#' @export
update.levmodel <- function(object, formula., ..., evaluate = TRUE) {
  object <- open_fit(object)
  changes <- match.call(expand.dots = FALSE)$...
  if (length(changes) > 0 && !rlang::is_named(changes)) {
    levnet_abort("argument", "The arguments to change must be named.")
  }
  call <- object$call
  formula <- formula(object)
  if (!missing(formula.)) {
    new <- check_formula(formula., parent.frame(), one_sided = TRUE)
    if (is_nls(object)) {
      formula <- substitute_dots(formula, new)
      call$start <- carried_start(object, formula)
    } else {
      formula <- update(formula, new)
    }
  }
  if (!missing(formula.) || !rlang::is_call(call$formula, "~")) {
    call$formula <- `attributes<-`(formula, NULL)
  }
  call <- changed_call(object, call, changes)
  if (!check_flag(evaluate)) {
    return(call)
  }
  # What the formula needed where it was written, if the caller cannot see it.
  caller <- parent.frame()
  kept <- as.list(environment(formula(object)), all.names = TRUE)
  kept <- kept[!vapply(names(kept), exists, NA, envir = caller)]
  eval(call, list2env(kept, parent = caller))
}

changed_call <- function(fit, call, changes) UseMethod("changed_call")

changed_call.levmodel <- function(fit, call, changes) {
  for (name in names(changes)) {
    if (!is.null(changes[[name]]) || name %in% names(call)) {
      call[[name]] <- changes[[name]]
    }
  }
  call
}

# update.formula() would read a nonlinear model as a list of terms, and simplify it.
substitute_dots <- function(old, new) {
  fill <- function(side, value) do.call(substitute, list(side, list(. = value)))
  lhs <- rlang::f_lhs(old)
  rlang::new_formula(
    if (length(new) == 3) fill(new[[2]], lhs) else lhs, fill(rlang::f_rhs(new), rlang::f_rhs(old))
  )
}

# The estimates of the parameters that the new formula keeps.
carried_start <- function(fit, formula) {
  estimates <- utils::relist(unname(coef(fit)), fit$predictor$skeleton)
  kept <- estimates[intersect(names(estimates), all.vars(formula))]
  if (length(kept) > 0) kept
}

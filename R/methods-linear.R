#' Generics for linear fits
#'
#' With `size = 0` and no penalty, a fit is a model that [lm()] or [glm()] could fit, and these give
#' their answers. With `degree = 2`, each square and product is a term. Other fits are refused:
#' compare those with [select_model()], and rank their inputs with [input_importance()].
#'
#' [step()] works on a fit with `size = 0` and `degree = 1`.
#'
#' @param object,z A fit.
#' @param scope,... As for [lm()] or [glm()].
#' @return What the method for `lm` or `glm` returns.
#' @examples
#' drop1(levnet(mpg ~ wt + hp + qsec, mtcars, size = 0), test = "F")
#' @name levmodel-linear
NULL

#' @rdname levmodel-linear
#' @export
drop1.levmodel <- function(object, scope, ...) {
  twin <- stats_twin(object, "drop1()", parent.frame())
  if (missing(scope)) {
    return(drop1(twin, ...))
  }
  # step() would judge an input with its products kept, and then drop them too.
  if (is.character(scope) && any(scope %in% labels(object$terms))) {
    require_first_degree(object, "Dropping a term of the formula by name")
  }
  drop1(twin, scope, ...)
}

#' @rdname levmodel-linear
#' @export
add1.levmodel <- function(object, scope, ...) {
  twin <- stats_twin(object, "add1()", parent.frame())
  require_first_degree(object, "Adding a term")
  add1(twin, scope, ...)
}

require_first_degree <- function(fit, what) {
  if (!has_plain_terms(open_fit(fit))) {
    levnet_abort("unsupported", c(
      "{what} would change the squares and products of this quadratic too.",
      i = "Write them in the formula, with {.code degree = 1}."
    ))
  }
}

#' @rdname levmodel-linear
#' @export
alias.levmodel <- function(object, ...) alias(stats_twin(object, "alias()"), ...)

#' @rdname levmodel-linear
#' @export
dummy.coef.levmodel <- function(object, ...) dummy.coef(stats_twin(object, "dummy.coef()"), ...)

#' @rdname levmodel-linear
#' @export
effects.levmodel <- function(object, ...) effects(stats_twin(object, "effects()"), ...)

#' @rdname levmodel-linear
#' @export
proj.levmodel <- function(object, ...) proj(stats_twin(object, "proj()"), ...)

#' @rdname levmodel-linear
#' @export
kappa.levmodel <- function(z, ...) kappa(stats_twin(z, "kappa()"), ...)

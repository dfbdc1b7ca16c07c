#' Control a fit
#'
#' The defaults suit most data.
#'
#' @param threads The number of starts that run at once. It changes no result.
#' @param max_iterations The most iterations that a start may take, polishing included.
#' @param tolerance A start ends when six iterations together lower its cost by less than this
#'   share. The chosen one is then polished to a stationary point, whatever the tolerance.
#'   The first starts of the default search, which only tell the sizes apart, end at 10 to 30 times
#'   this share. With `decay = 0` and `select = "rss"`, a start that is behind earlier ones ends at
#'   50 times this share.
#' @param scale Whether to standardise the inputs and the response internally. With `FALSE`,
#'   a numeric `decay` acts on the weights in the data's own units, and the data should already be
#'   of order 1.
#' @param max_condition A network whose Jacobian has a larger condition number is not selected.
#' @param max_parameters A larger model is refused. An iteration costs about
#'   \eqn{N q^2}{N q^2} operations for \eqn{N} rows and \eqn{q} parameters.
#' @param progress Whether a fit that takes more than two seconds shows how far it has come. The
#'   option `levnet.progress` says the same for everything that follows a fit, such as
#'   [cross_validate()] or [select_inputs()]. Any of them can be interrupted.
#' @param refits The number of inner folds on which [levnet()] refits its networks, to measure their
#'   [prediction_error()] and calibrate their intervals. `NULL` chooses. `0` turns the refits off,
#'   which saves about a third of the time; the fit then has only the virtual leave-one-out score
#'   and the plain intervals. A linear model and a [levnls()] fit need no folds.
#' @param max_seconds The time for a whole call of [levnet()], which its searches and responses
#'   share. If that is too little, the result is the best fit so far, with a warning of class
#'   `levnet_warning_time_limit`. It then has no refits and no checks of the data, and a size whose
#'   diagnostics alone would take too long gives way to a smaller one. Reading the data, one linear
#'   fit and the last diagnostics are always finished, and usually add less than half as long again.
#'   [committee()] has this time anew. A result that was cut short depends on the machine, whatever
#'   the seed.
#'
#' @section Kernels:
#' The inner loops come in three versions, `"avx512"`, `"avx2"` and `"portable"`, and the fastest
#' that the processor runs is used. They round differently, so a search may end in another minimum
#' on another processor. `options(levnet.kernel = "portable")` overrides the choice.
#'
#' @return A list of class `levnet_control`.
#' @examples
#' fit <- levnet(dist ~ speed, cars, control = levnet_control(threads = 1))
#' @export
levnet_control <- function(threads = getOption("levnet.threads", 2), max_iterations = 1000,
                           tolerance = 3e-4, scale = TRUE, max_condition = 1e8,
                           max_parameters = 5000,
                           progress = getOption("levnet.progress", interactive()), refits = NULL,
                           max_seconds = Inf) {
  if (!is_number(max_seconds) || max_seconds <= 0) {
    abort_argument("max_seconds", "a number above 0", max_seconds)
  }
  if (!is_number(max_condition) || max_condition < 1) {
    abort_argument("max_condition", "a number of at least 1", max_condition)
  }
  if (!is.null(refits) && (length(refits) != 1 || !are_counts(refits, 0) || refits == 1)) {
    abort_argument("refits", "NULL, 0, or a whole number of at least 2", refits)
  }
  control <- list(
    threads = check_count(threads, highest = 1024), max_iterations = check_count(max_iterations),
    tolerance = check_fraction(tolerance), scale = check_flag(scale), max_condition = max_condition,
    max_parameters = check_count(max_parameters), progress = check_flag(progress),
    refits = if (!is.null(refits)) check_count(refits, 0, highest = 1000),
    max_seconds = as.double(max_seconds)
  )
  `class<-`(control, "levnet_control")
}

default_control <- keeping_latest(function(threads, progress) {
  levnet_control(threads, progress = progress)
})

# As in glm(), a plain list of settings will do.
as_control <- function(control) {
  known <- names(formals(levnet_control))
  if (!is.list(control) || (length(control) > 0 && !rlang::is_named(control))) {
    abort_argument("control", "the result of levnet_control()", control)
  }
  unknown <- setdiff(names(control), known)
  if (length(unknown) > 0) {
    levnet_abort("argument", c(
      "{.arg control} has no setting {.arg {unknown}}.",
      i = "The settings are {.arg {known}}."
    ))
  }
  do.call(levnet_control, unclass(control))
}

# Random starts that are the same each time, and leave the user's stream where it was.
with_own_stream <- function(expr) {
  previous <- globalenv()$.Random.seed
  kinds <- RNGkind()
  on.exit(if (is.null(previous)) {
    suppressWarnings(RNGkind(kinds[1], kinds[2], kinds[3]))
    rm(".Random.seed", envir = globalenv())
  } else {
    assign(".Random.seed", previous, globalenv())
  })
  set.seed(1, "Mersenne-Twister", "Inversion", "Rejection")
  expr
}

#' @aliases levnet-package NULL
#' @keywords internal
#' @useDynLib levnet, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang %||% .data
#' @import stats
"_PACKAGE"

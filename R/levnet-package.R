#' @aliases levnet-package NULL
#' @keywords internal
#' @useDynLib levnet, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang %||% .data
#' @import stats
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  register_with_marginaleffects()
  setHook(packageEvent("parsnip", "onLoad"), register_with_parsnip)
  if (isNamespaceLoaded("parsnip")) {
    register_with_parsnip()
  }
}

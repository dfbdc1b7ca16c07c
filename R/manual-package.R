#' @aliases levnet-package NULL
#' @keywords internal
#' @useDynLib levnet, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang .data duplicate
#' @import stats
"_PACKAGE"

#' @evalNamespace own_methods()
NULL

# NAMESPACE's lines for the methods of the package's own generics, which need no tag each.
own_methods <- function(env = environment(own_methods)) {
  functions <- Filter(is.function, mget(ls(env), env))
  generics <- names(Filter(function(f) "UseMethod" %in% all.names(body(f)), functions))
  methods <- grep(paste0("^(", paste(generics, collapse = "|"), ")[.]"), ls(env), value = TRUE)
  sub("^([^.]+)[.](.+)$", "S3method(\\1,\\2)", methods)
}

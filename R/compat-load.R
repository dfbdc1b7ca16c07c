.onLoad <- function(libname, pkgname) {
  register_with_marginaleffects()
  setHook(packageEvent("parsnip", "onLoad"), register_with_parsnip)
  if (isNamespaceLoaded("parsnip")) {
    register_with_parsnip()
  }
}

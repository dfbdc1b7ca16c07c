.onLoad <- function(libname, pkgname) {
  register_with_marginaleffects()
  when_loaded("parsnip", register_with_parsnip)
  lapply(names(twin_generics), when_loaded, register_twin_methods)
}

# Calls `register` with the package's name, now or whenever that is loaded.
when_loaded <- function(package, register) {
  setHook(packageEvent(package, "onLoad"), function(...) register(package))
  if (isNamespaceLoaded(package)) {
    register(package)
  }
}

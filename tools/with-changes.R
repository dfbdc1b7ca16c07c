# Evaluates `expr` with the loaded package changed, and then puts it back. Each of `changes` is a
# new value for the entry of `policy` with its name, or a function that turns the package's function
# with its name into a replacement.
with_changes <- function(changes, expr) {
  levnet <- asNamespace("levnet")
  rebind <- function(name, value) {
    unlockBinding(name, levnet)
    assign(name, value, levnet)
  }
  edits <- Filter(is.function, changes)
  values <- Filter(Negate(is.function), changes)
  unknown <- setdiff(names(values), names(levnet$policy))
  if (length(unknown) > 0) {
    stop("The policy has no ", toString(unknown), ".", call. = FALSE)
  }
  before <- mget(c("policy", names(edits)), levnet)
  on.exit(Map(rebind, names(before), before))
  rebind("policy", utils::modifyList(before$policy, values))
  Map(function(name, edit) rebind(name, edit(levnet[[name]])), names(edits), edits)
  expr
}

# A function of the package, with `new` in place of the expression `old`.
edit <- function(old, new) {
  old <- substitute(old)
  new <- substitute(new)
  swap <- function(code) {
    if (identical(code, old)) new else if (is.call(code)) as.call(lapply(code, swap)) else code
  }
  function(fun) {
    if (identical(swap(body(fun)), body(fun))) {
      stop("The code no longer holds ", deparse1(old), ".", call. = FALSE)
    }
    `body<-`(fun, environment(fun), swap(body(fun)))
  }
}

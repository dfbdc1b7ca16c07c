# How each likelihood's mean follows from the written outputs.

# A function for each language, and the `classes` whose probabilities the code gives. `R` gives an
# expression; `C` and `python` give the last statements, with `local` to find free names; `latex`
# gives the left side of each output's equation. With `array`, C fills one in place of returning.
# `helpers` lists those that the statements call, by language.
link_code <- function(likelihood) UseMethod("link_code")

link_code.levnet_gaussian <- function(likelihood) {
  list(
    R = identity, C = function(output, local) sprintf("return %s;", output),
    python = function(output, local) paste("return", output), latex = identity
  )
}

link_code.levnet_poisson <- function(likelihood) {
  list(
    R = function(output) paste0("exp(", output, ")"),
    C = function(output, local) sprintf("return exp(%s);", output),
    python = function(output, local) sprintf("return _exp(%s)", output),
    helpers = list(python = "exp"),
    latex = function(y) paste0("\\ln E(", y, ")")
  )
}

# Python's exp() raises an error where C's overflows, so its argument is kept below 0.
link_code.levnet_binomial <- function(likelihood) {
  list(
    classes = likelihood$levels[2], R = function(output) paste0("1 / (1 + exp(-(", output, ")))"),
    C = function(output, local) sprintf("return 1.0 / (1.0 + exp(-(%s)));", output),
    python = function(output, local) {
      mean <- "return math.exp(min(%1$s, 0.0)) / (1.0 + math.exp(-abs(%1$s)))"
      c(paste(local("link"), "=", output), sprintf(mean, local("link")))
    },
    latex = function(y) latex_log_odds(y, likelihood$levels)
  )
}

link_code.levnet_multinomial <- function(likelihood) {
  levels <- likelihood$levels
  list(
    classes = levels, array = "p",
    R = function(outputs) {
      paste0(
        "(function(link) structure(proportions(exp(link - apply(link, 1, max)), 1), ",
        "dimnames = list(NULL, ", deparse1(levels), ")))(cbind(0, ", toString(outputs), "))"
      )
    },
    C = c_softmax,
    python = function(outputs, local) {
      link <- local("link")
      c(
        sprintf("%s = [0.0, %s]", link, toString(outputs)),
        sprintf("%s = [math.exp(value - max(%2$s)) for value in %2$s]", local("odds"), link),
        sprintf("return [value / sum(%1$s) for value in %1$s]", local("odds"))
      )
    },
    latex = function(y) latex_log_odds(y, levels)
  )
}

c_softmax <- function(outputs, local) {
  name <- lapply(setNames(nm = c("link", "p", "top", "total", "k")), local)
  cell <- function(array) sprintf("%s[%s]", array, name$k)
  loop <- sprintf("for (int %1$s = 0; %1$s < %2$d; ++%1$s)", name$k, length(outputs) + 1)
  c(
    sprintf("const double %s[] = {0.0, %s};", name$link, toString(outputs)),
    sprintf("double %s = 0.0, %s = 0.0;", name$top, name$total),
    paste(loop, c(
      sprintf("%1$s = fmax(%1$s, %2$s);", name$top, cell(name$link)),
      sprintf("%s += %s = exp(%s - %s);", name$total, cell(name$p), cell(name$link), name$top),
      sprintf("%s /= %s;", cell(name$p), name$total)
    ))
  )
}

latex_log_odds <- function(y, levels) {
  probabilities <- sprintf("P(%s = %s)", y, vapply(levels, latex_text, ""))
  sprintf("\\ln \\frac{%s}{%s}", probabilities[-1], probabilities[1])
}

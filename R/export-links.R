# How each likelihood's mean follows from the written outputs.

# A function for each language, and the `classes` whose probabilities the code gives. `R` gives an
# expression; `C` and `python` give the last statements, with `local` to find free names; `latex`
# gives the left side of each output's equation. With `array`, C fills one in place of returning.
# `helpers` lists those that the statements call, by language. `excel` gives a lowered expression
# for each result, with `share` to give a cell to what is used more than once.
link_code <- function(likelihood) UseMethod("link_code")

# For each link, its inverse as a template in each language, and the link itself in LaTeX. Python's
# exp() raises an error where C's overflows, so it has a helper or an argument below 0. For a
# spreadsheet the inverse is R code in `eta`, which is lowered like a term.
link_templates <- list(
  identity = c(R = "%s", C = "%s", python = "%s", latex = "%s", excel = "eta"),
  log = c(R = "exp(%s)", C = "exp(%s)", python = "_exp(%s)", latex = "\\ln %s", excel = "exp(eta)"),
  logit = c(
    R = "1 / (1 + exp(-(%s)))", C = "1.0 / (1.0 + exp(-(%s)))",
    python = "math.exp(min(%1$s, 0.0)) / (1.0 + math.exp(-abs(%1$s)))",
    latex = "\\ln \\frac{%1$s}{1 - %1$s}", excel = "1 / (1 + exp(-eta))"
  ),
  probit = c(
    R = "pnorm(%s)", C = "erfc(-(%s) / sqrt(2.0)) / 2.0",
    python = "math.erfc(-(%s) / math.sqrt(2.0)) / 2.0", latex = "\\Phi^{-1}\\left(%s\\right)",
    excel = "pnorm(eta)"
  ),
  cauchit = c(
    R = "pcauchy(%s)", C = "atan2(1.0, -(%s)) / 3.141592653589793",
    python = "math.atan2(1.0, -(%s)) / math.pi",
    latex = "\\tan\\left(\\pi \\left(%s - \\frac{1}{2}\\right)\\right)",
    excel = "0.5 + atan(eta) / pi"
  ),
  cloglog = c(
    R = "-expm1(-exp(%s))", C = "-expm1(-exp(%s))", python = "-math.expm1(-_exp(%s))",
    latex = "\\ln\\left(-\\ln\\left(1 - %s\\right)\\right)", excel = "1 - exp(-exp(eta))"
  )
)

power_templates <- function(power) {
  exponent <- sprintf("%.17g", 1 / power)
  c(
    R = paste0("(%s)^", exponent), C = paste0("pow(%s, ", exponent, ")"),
    python = paste0("_pow(%s, float(", exponent, "))"), latex = sprintf("%%s^{%.7g}", power),
    excel = paste0("eta^", exponent)
  )
}

link_code.default <- function(likelihood) {
  templates <- link_templates[[likelihood$link]] %||% power_templates(likelihood$links$core$power)
  python <- templates[["python"]]
  list(
    classes = likelihood$levels[2], R = function(output) sprintf(templates[["R"]], output),
    C = function(output, local) sprintf(paste0("return ", templates[["C"]], ";"), output),
    python = function(output, local) {
      twice <- grepl("%1$s", python, fixed = TRUE)
      mean <- sprintf(python, if (twice) local("link") else output)
      c(if (twice) paste(local("link"), "=", output), paste("return", mean))
    },
    helpers = list(python = c("exp", "pow")[c(grepl("_exp", python), grepl("_pow", python))]),
    latex = function(y) latex_mean(y, likelihood, templates[["latex"]]),
    excel = function(outputs, share) {
      mean <- lower(str2lang(templates[["excel"]]), list(eta = 0), baseenv())
      list(do.call(substitute, list(mean, list(eta = outputs[[1]]))))
    }
  )
}

latex_mean <- function(y, likelihood, template) {
  levels <- likelihood$levels
  if (is.null(levels)) {
    if (likelihood$link == "identity") y else sprintf(template, paste0("E(", y, ")"))
  } else if (likelihood$link == "logit") {
    latex_log_odds(y, levels)
  } else {
    sprintf(template, sprintf("P(%s = %s)", y, latex_text(levels[2])))
  }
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
    latex = function(y) latex_log_odds(y, levels), excel = sheet_softmax
  )
}

# Each grade's probability is a difference of two logistic functions.
link_code.levnet_ordinal <- function(likelihood) {
  levels <- likelihood$levels
  thresholds <- likelihood$stored$thresholds
  cuts <- toString(sprintf("%.17g", thresholds))
  list(
    classes = levels, array = "p",
    R = function(output) {
      paste0(
        "(function(below) structure(cbind(below, 1) - cbind(0, below), dimnames = list(NULL, ",
        deparse1(levels), ")))(1 / (1 + exp(outer(c(", output, "), c(", cuts, "), `-`))))"
      )
    },
    C = function(output, local) {
      name <- lapply(setNames(nm = c("link", "cuts", "p", "k")), local)
      last <- length(thresholds)
      c(
        sprintf("const double %s = %s, %s[] = {%s};", name$link, output, name$cuts, cuts),
        sprintf(
          paste(
            "for (int %1$s = 0; %1$s < %2$d; ++%1$s)",
            "%3$s[%1$s] = 1.0 / (1.0 + exp(%4$s - %5$s[%1$s]));"
          ),
          name$k, last, name$p, name$link, name$cuts
        ),
        sprintf("%s[%d] = 1.0;", name$p, last),
        sprintf(
          "for (int %1$s = %2$d; %1$s > 0; --%1$s) %3$s[%1$s] -= %3$s[%1$s - 1];", name$k, last,
          name$p
        )
      )
    },
    python = function(output, local) {
      link <- local("link")
      below <- local("below")
      cut <- local("cut")
      c(
        paste(link, "=", output),
        sprintf(
          "%1$s = [1.0 / (1.0 + _exp(%2$s - %3$s)) for %3$s in [%4$s]]", below, link, cut, cuts
        ),
        sprintf("return [b - a for a, b in zip([0.0] + %1$s, %1$s + [1.0])]", below)
      )
    },
    helpers = list(python = "exp"),
    latex = function(y) {
      sprintf(
        "\\ln \\frac{P(%1$s > k)}{P(%1$s \\le k)} + (%2$s)_k", y, toString(signif(thresholds, 7))
      )
    },
    excel = function(outputs, share) {
      link <- share(outputs[[1]], "the output")
      below <- lapply(thresholds, function(cut) {
        share(
          bquote(1 / .(call("+", 1, call("exp", call("-", link, cut))))), "a cumulative probability"
        )
      })
      Map(function(high, low) call("-", high, low), c(below, 1), c(0, below))
    }
  )
}

sheet_softmax <- function(outputs, share) {
  links <- c(0, lapply(outputs, share, "the log odds of a class"))
  top <- share(as.call(c(quote(MAX), links)), "the largest log odds")
  odds <- lapply(links, function(link) call("exp", call("-", link, top)))
  total <- share(weighted_sum(rep(1, length(odds)), odds), "the sum of the odds")
  lapply(odds, function(part) call("/", part, total))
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

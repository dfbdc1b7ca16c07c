# The equation for a document.

latex_text <- function(text) {
  named <- c(
    "\\" = "textbackslash", "~" = "textasciitilde", "^" = "textasciicircum", "<" = "textless",
    ">" = "textgreater", "|" = "textbar"
  )
  characters <- strsplit(gsub("[[:cntrl:]]", " ", enc2utf8(paste0(text))), "")[[1]]
  written <- sub("([#$%&_{}])", "\\\\\\1", characters)
  special <- characters %in% names(named)
  written[special] <- paste0("\\", named[characters[special]], "{}")
  # TeX would join these pairs into dashes, quotation marks and inverted signs.
  ligatures <- "(-(?=-)|'(?=')|,(?=,)|[`!?](?=`))"
  paste0("\\text{", gsub(ligatures, "\\1{}", paste(written, collapse = ""), perl = TRUE), "}")
}

latex_call <- function(name, x, text) {
  signs <- c(
    `==` = "=", `!=` = "\\ne", `<` = "<", `<=` = "\\le", `>` = ">", `>=` = "\\ge", `&` = "\\land",
    `|` = "\\lor", .is = "="
  )
  if (name %in% names(signs)) {
    return(sprintf("\\left[%s %s %s\\right]", x[1], signs[[name]], x[2]))
  }
  switch(name,
    .z_score = ,
    `/` = sprintf("\\frac{%s}{%s}", x[1], x[2]),
    `^` = sprintf("{%s}^{%s}", x[1], x[2]),
    `!` = sprintf("\\left[%s = 0\\right]", x),
    .positive = sprintf("\\left(%s\\right)", x),
    .log1pexp = sprintf("\\ln\\left(1 + \\exp\\left(%s\\right)\\right)", x),
    .log_pnorm = sprintf("\\ln \\Phi\\left(%s\\right)", x),
    .log_dnorm = sprintf(
      "\\ln \\frac{\\varphi\\left(\\frac{%1$s - \\left(%2$s\\right)}{%3$s}\\right)}{%3$s}",
      x[1], x[2], x[3]
    ),
    sinpi = ,
    cospi = sprintf("\\%s\\left(\\pi \\left(%s\\right)\\right)", substring(name, 1, 3), x),
    .round_to = sprintf("\\operatorname{round}\\left(%s\\right)", toString(x)),
    .min = ,
    .max = ,
    pmin = ,
    pmax = sprintf("\\%s\\left(%s\\right)", substring(name, 2), toString(x)),
    sqrt = sprintf("\\sqrt{%s}", x),
    abs = sprintf("\\left|%s\\right|", x),
    .choose = sprintf(
      "\\left(\\begin{cases} %s & \\text{if } %s \\\\ %s & \\text{otherwise} \\end{cases}\\right)",
      x[2], x[1], x[3]
    ),
    sprintf(
      "\\operatorname{%s}\\left(%s\\right)", sub("^log$", "ln", sub(".", "", name, fixed = TRUE)),
      toString(x)
    )
  )
}

write_latex <- function(model, response, digits) aligned(latex_lines(model, response, digits))

aligned <- function(lines) {
  paste0("\\begin{aligned}\n", paste(lines, collapse = " \\\\\n"), "\n\\end{aligned}\n")
}

latex_lines <- function(model, response, digits) {
  number <- function(value, shown = digits) {
    text <- write_number(value, shown, c("\\infty", "\\text{NaN}"))
    sub("e\\+?(-?)0*([0-9]+)$", " \\\\times 10^{\\1\\2}", text)
  }
  dialect <- list(
    variable = function(symbol) latex_text(as.character(symbol)), string = latex_text,
    number = number, call = latex_call, element = function(array, j) paste0(array, "_{", j, "}"),
    # Square brackets are 1 where what they hold is true, and otherwise 0.
    lookup = function(key, keys, values, text, number) {
      tests <- sprintf("\\left[%s = %s\\right]", key, keys)[values != 0]
      sum <- if (length(tests) > 0) write_sum(values[values != 0], tests, number, "\\,") else "0"
      if (identical(sum, tests)) sum else paste0("\\left(", sum, "\\right)")
    },
    operators = c(`+` = " + ", `-` = " - ", `*` = " \\cdot "), times = "\\,",
    brackets = c("\\left(", "\\right)"), superscripts = TRUE
  )
  parts <- in_steps(
    model, function(expr) write_expression(expr, dialect),
    function(number, letter) sprintf("%s_{%d}", letter, number)
  )
  left <- model$link$latex(latex_text(response))
  paste(c(left, names(parts$steps)), "&=", c(parts$outputs, parts$steps))
}

# The equation for a document.

latex_text <- function(text) {
  named <- c(
    "\\" = "textbackslash", "~" = "textasciitilde", "^" = "textasciicircum", "<" = "textless",
    ">" = "textgreater", "|" = "textbar"
  )
  characters <- strsplit(gsub("[[:cntrl:]]", " ", enc2utf8(text)), "")[[1]]
  written <- sub("([#$%&_{}])", "\\\\\\1", characters)
  special <- characters %in% names(named)
  written[special] <- paste0("\\", named[characters[special]], "{}")
  paste0("\\text{", paste(written, collapse = ""), "}")
}

latex_call <- function(name, x, text) {
  signs <- c(
    `==` = "=", `!=` = "\\ne", `<` = "<", `<=` = "\\le", `>` = ">", `>=` = "\\ge", `&` = "\\land",
    `|` = "\\lor"
  )
  if (name %in% names(signs)) {
    return(sprintf("\\left[%s %s %s\\right]", x[1], signs[[name]], x[2]))
  }
  switch(name,
    `/` = sprintf("\\frac{%s}{%s}", x[1], x[2]),
    `^` = sprintf("{%s}^{%s}", x[1], x[2]),
    `!` = sprintf("\\left[%s = 0\\right]", x),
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

write_latex <- function(model, variables, response, digits) {
  number <- function(value) {
    sub("e\\+?(-?)0*([0-9]+)$", " \\\\times 10^{\\1\\2}", write_number(value, digits))
  }
  dialect <- list(
    variable = function(symbol) latex_text(as.character(symbol)), string = latex_text,
    number = number, call = latex_call, element = function(array, j) paste0(array, "_{", j, "}"),
    # Square brackets are 1 where what they hold is true, and otherwise 0.
    lookup = function(key, keys, values, text) {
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
  lines <- paste(c(left, names(parts$steps)), "&=", c(parts$outputs, parts$steps))
  paste0("\\begin{aligned}\n", paste(lines, collapse = " \\\\\n"), "\n\\end{aligned}\n")
}

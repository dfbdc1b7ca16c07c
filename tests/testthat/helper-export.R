# Exported code, run by the real interpreter or compiler on each row of `data`. The literals here
# are written in another way than the package writes them.

row_arguments <- function(data, text, number, array) {
  columns <- lapply(data, function(column) {
    if (is.character(column) || is.factor(column)) {
      vapply(enc2utf8(as.character(column)), function(value) text(charToRaw(value)), "")
    } else if (is.matrix(column)) {
      apply(column, 1, function(row) array(toString(number(row))))
    } else {
      number(as.numeric(column))
    }
  })
  if (length(columns) > 0) do.call(paste, c(unname(columns), sep = ", ")) else rep("", nrow(data))
}

read_numbers <- function(lines) {
  drop(do.call(rbind, lapply(strsplit(trimws(lines), " "), as.numeric)))
}

run_r <- function(fit, data) {
  eval(str2lang(export_equation(fit, "R")), data, asNamespace("stats"))
}

compile_c <- local({
  compiler <- NULL
  function(source, program) {
    compiler <<- compiler %||%
      system2(file.path(R.home("bin"), "R"), c("CMD", "config", "CC"), stdout = TRUE)
    flags <- "-std=c99 -pedantic -Wall -Werror -ffp-contract=off"
    stopifnot(system(paste(compiler, flags, shQuote(source), "-o", shQuote(program), "-lm")) == 0)
  }
})

run_c <- function(fit, data) {
  arguments <- row_arguments(
    data[measured_inputs(fit)],
    function(bytes) paste0("\"", paste0("\\x", bytes, collapse = ""), "\""),
    function(x) sub("Inf", "INFINITY", sub("NaN", "NAN", sprintf("%a", x))),
    function(row) paste0("(double[]){", row, "}")
  )
  calls <- if (is_multiclass(fit)) {
    sprintf(
      "{double p[%d]; predict(%s, p); for (int k = 0; k < %1$d; ++k) printf(\"%%a \", p[k]);}",
      length(fit$levels), arguments
    )
  } else {
    sprintf("printf(\"%%a\", predict(%s));", arguments)
  }
  source <- withr::local_tempfile(fileext = ".c")
  program <- withr::local_tempfile(fileext = ".exe")
  writeLines(con = source, c(
    export_equation(fit, "C"), "#include <stdio.h>", "int main(void) {",
    paste(calls, "puts(\"\");"), "}"
  ))
  compile_c(source, program)
  read_numbers(system2(program, stdout = TRUE))
}

run_python <- function(fit, data) {
  testthat::skip_if(Sys.which("python3") == "", "python3 is not installed")
  arguments <- row_arguments(
    data[measured_inputs(fit)],
    function(bytes) paste0("bytes.fromhex('", paste(bytes, collapse = ""), "').decode()"),
    function(x) sprintf("float.fromhex('%a')", x), function(row) paste0("[", row, "]")
  )
  source <- withr::local_tempfile(fileext = ".py")
  writeLines(con = source, c(
    export_equation(fit, "python"),
    sprintf("print(%spredict(%s))", if (is_multiclass(fit)) "*" else "", arguments)
  ))
  read_numbers(system2("python3", shQuote(source), stdout = TRUE, stderr = TRUE))
}

# What a reader gets by typing in an equation of sums, products, powers and named functions.
run_latex <- function(fit, data) {
  text <- export_equation(fit, "latex")
  rules <- c(
    "\\\\(begin|end)\\{aligned\\}|\\\\\\\\" = "", "\\\\left\\|" = "abs(", "\\\\right\\|" = ")",
    "\\\\left|\\\\right" = "", " \\\\times 10\\^\\{(-?\\d+)\\}" = "e\\1", "\\\\(min|max)" = "p\\1",
    "\\\\(?:text|operatorname)\\{(\\w+)\\}" = "\\1", "_\\{(\\d+)\\}" = "\\1",
    "\\\\,|\\\\cdot" = "*", "&=" = "<-"
  )
  for (rule in names(rules)) text <- gsub(rule, rules[[rule]], text, perl = TRUE)
  lines <- as.list(str2expression(text))
  eval(as.call(c(quote(`{`), lines[-1], lines[1])), lapply(data, as.numeric))
}

expect_exported <- function(fit, data, tolerance = 1e-10) {
  testthat::skip_on_cran()
  expected <- unname(predict(fit, data))
  for (run in list(run_r, run_c, run_python)) {
    testthat::expect_lt(max(abs(run(fit, data) - expected) / pmax(abs(expected), 1)), tolerance)
  }
}

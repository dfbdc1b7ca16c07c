# Random formulas over every operation, written in each language and compared with R's own value.

edge_values <- c(
  0, 1, -1, 2, -2, 0.5, -0.5, 0.1, -0.2, 0.3, 2.5, 3, 10, 2.675, -7.25, 40, -40, 171.7, 750, -750,
  1e-20, -1e-20, 1e-310, 1.7e9, 1e18, -1e20, 1e200, -1e308, Inf, -Inf, NaN
)

# `a`, `b` and `c` stand for expressions, and `k` for a constant.
exact_forms <- c(
  lapply(setdiff(native_functions, c(".erfc", "gamma", "lgamma")), rlang::call2, quote(a)),
  lapply(binary_operators, rlang::call2, quote(a), quote(b)),
  alist(
    -as.numeric(a), +a, !a, a / k, a^k, k^a, a^2L, xor(a, b), is.na(a), a %in% -2:1,
    ifelse(a, b, c), ifelse(a > b, log(a), c), pmin(a, b), pmax(a, b, c), atan2(a, b), log(a, 2),
    log(a, base = 10), log(a, 3), round(a, 1), round(a, 2), round(a, -1), qlogis(a), plogis(a),
    plogis(a, b, c), plogis(a, k, 2, lower.tail = FALSE), (a > 1) / ((b > 1) + (c > 2)), 1L / a,
    sign(a), as.integer(a > b) / 2L, SSlogis(a, 3, 1, 2), SSfpl(a, 1, 3, k, 2),
    SSmicmen(a, 2, k),
    SSgompertz(a, 3, 2, 0.5), SSweibull(a, 3, 2, -1, k), SSasymp(a, 3, 1, -1),
    SSasympOff(a, 3, -1, 2), SSasympOrig(a, 3, -1), SSbiexp(a, 3, -1, 2, 0.5)
  ),
  # Other versions of R, and other processors, round large quotients differently.
  if (getRversion() < "4.3" && identical(.Machine$longdouble.digits, 64L)) {
    alist(a %% as.numeric(b), a %/% as.numeric(b), a %% k, a %/% k)
  }
)

# Their last digits are not R's, and a step or a sine around them would magnify that.
outer_forms <- alist(
  gamma(a), lgamma(a), sinpi(a), cospi(a), log(a, b), pnorm(a), pnorm(a, b, c), dnorm(a, k, 2),
  pnorm(a, k, 3, lower.tail = FALSE), pnorm(a, log.p = TRUE), pnorm(a, b, c, FALSE, TRUE),
  dnorm(a, b, c), dnorm(a, log = TRUE), dnorm(a, b, c, TRUE), plogis(a, log.p = TRUE),
  plogis(a, b, c, FALSE, TRUE), SSfol(2, a, -1, 0.5, 1)
)

random_formula <- function(form, depth) {
  pick <- function(choices) choices[[sample.int(length(choices), 1)]]
  constant <- function() pick(c(0, 1, 2, 3, -1, -2, 0.1, -0.2, 0.5, 1e-3, Inf))
  part <- function(leaves) {
    if (depth > 0 && runif(1) < 0.7) {
      inner <- call("(", random_formula(pick(exact_forms), depth - 1))
      # R's integers have no negative zero, which a product would show.
      if (rlang::is_call(form, "*")) call("as.numeric", inner) else inner
    } else {
      pick(leaves)
    }
  }
  parts <- list(
    a = part(alist(x)), b = part(c(alist(y), if (depth > 0) constant())),
    c = part(c(alist(z), if (depth > 0) constant())), k = constant()
  )
  do.call(substitute, list(form, parts))
}

random_rows <- function(n) {
  draw <- function() sample(c(edge_values, round(rnorm(12, 0, 3), 1), rnorm(4)), n, TRUE)
  first <- data.frame(x = edge_values, y = rev(edge_values), z = edge_values)
  rbind(first, data.frame(x = draw(), y = draw(), z = draw()))
}

# A matrix for each language, with a column for each formula.
run_formulas <- function(formulas, rows) {
  models <- lapply(formulas, function(formula) {
    list(
      terms = list(formula), labels = "", units = list(), outputs = list(quote(.term(1))),
      env = asNamespace("stats"), variables = as.list(rows),
      link = link_code(gaussian_likelihood())
    )
  })
  lowered <- lapply(models, lower_model, "C")
  names <- paste0("f", seq_along(models))
  folder <- withr::local_tempdir()
  path <- function(file) file.path(folder, file)
  writeBin(c(t(as.matrix(rows))), path("rows"))
  run <- function(command, ...) {
    stopifnot(system2(command, shQuote(c(..., path("rows"), path("values")))) == 0)
    values <- readBin(path("values"), "double", nrow(rows) * length(names))
    matrix(values, nrow(rows), byrow = TRUE)
  }
  writeLines(con = path("all.c"), c(
    mapply(write_c, lowered, names, 17), "#include <stdio.h>", "int main(int n, char **files) {",
    "FILE *in = fopen(files[1], \"rb\"), *out = fopen(files[2], \"wb\"); double r[3];",
    "while (fread(r, 8, 3, in) == 3) {",
    "double v[] = {", sprintf("%s(r[0], r[1], r[2]),", names), "}; fwrite(v, sizeof v, 1, out);",
    "} return fclose(out); }"
  ))
  compile_c(path("all.c"), path("all.exe"))
  sources <- mapply(write_python, lowered, "f", 17)
  # Each function has a module to itself, so it can use no other's helpers.
  writeLines(con = path("all.py"), c(
    "import struct, sys", "modules = []",
    sprintf("modules.append({}); exec(r'''%s''', modules[-1])", sources),
    "with open(sys.argv[2], 'wb') as out:",
    "    for row in struct.iter_unpack('3d', open(sys.argv[1], 'rb').read()):",
    "        for module in modules: out.write(struct.pack('d', module['f'](*row)))"
  ))
  list(
    R = r_values(lapply(models, function(model) str2lang(write_r(model, 17))), rows),
    C = run(path("all.exe")), python = run("python3", path("all.py")),
    latex = vapply(lowered, write_latex, "", "y", 4)
  )
}

r_values <- function(formulas, rows) {
  vapply(formulas, function(formula) {
    as.double(suppressWarnings(eval(formula, rows, asNamespace("stats"))))
  }, numeric(nrow(rows)))
}

# A line for each formula with a row that differs.
disagreements <- function(values, formulas, rows) {
  expected <- r_values(formulas, rows)
  close <- is.finite(expected) & abs(values - expected) <= 1e-11 * abs(expected) + 1e-305
  same <- (values == expected | close | is.na(values) & is.na(expected)) %in% TRUE
  wrong <- which(matrix(!same, nrow(rows)), arr.ind = TRUE)
  wrong <- wrong[!duplicated(wrong[, 2]), , drop = FALSE]
  sprintf(
    "%s at (%s) is %.17g, not %.17g", vapply(formulas[wrong[, 2]], deparse1, ""),
    apply(rows, 1, toString)[wrong[, 1]], values[wrong], expected[wrong]
  )
}

test_that("random formulas give R's values in every language, at ordinary and edge values", {
  skip_on_cran()
  skip_if(Sys.which("python3") == "", "python3 is not installed")
  withr::local_seed(1)
  forms <- c(exact_forms, outer_forms)
  formulas <- c(lapply(forms, random_formula, 0), lapply(forms, random_formula, 2))
  rows <- random_rows(150)
  found <- run_formulas(formulas, rows)
  for (language in c("R", "C", "python")) {
    expect_identical(disagreements(found[[language]], formulas, rows), character(), info = language)
  }
  count <- function(pattern) lengths(gregexpr(pattern, found$latex, fixed = TRUE))
  expect_identical(count("\\left"), count("\\right"))
  expect_identical(count("{"), count("}"))
})

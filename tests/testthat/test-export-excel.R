# Exported formulas, evaluated by LibreOffice. It starts slowly, so all cases share one sheet.

xml_text <- function(text) {
  escapes <- c(`&` = "&amp;", `<` = "&lt;", `>` = "&gt;", `"` = "&quot;", `\n` = "&#10;")
  for (k in names(escapes)) text <- gsub(k, escapes[[k]], text, fixed = TRUE)
  text
}

# The cells of a column of data, as a user would enter them.
value_cells <- function(values) {
  if (is.matrix(values)) {
    return(do.call(paste0, lapply(asplit(values, 2), function(column) value_cells(c(column)))))
  }
  cell <- function(type, attribute, text) {
    sprintf("<table:table-cell office:value-type='%s' office:%s=\"%s\"/>", type, attribute, text)
  }
  cells <- if (is_text(values)) {
    lines <- gsub("&#10;", "</text:p><text:p>", xml_text(as.character(values)), fixed = TRUE)
    sprintf(
      "<table:table-cell office:value-type='string'><text:p>%s</text:p></table:table-cell>", lines
    )
  } else if (is.logical(values)) {
    cell("boolean", "boolean-value", tolower(values))
  } else if (inherits(values, c("Date", "POSIXt"))) {
    cell("date", "date-value", format(values, "%Y-%m-%dT%H:%M:%S", tz = "UTC"))
  } else {
    cell("float", "value", sprintf("%.17g", as.numeric(values)))
  }
  replace(cells, is.na(values), "<table:table-cell/>")
}

# A formula as it is when filled down to `row`.
filled_down <- function(formulas, row) {
  gsub("\"[^\"]*\"(*SKIP)(*F)|\\b([A-Z]+)2\\b(?!\\()", paste0("\\1", row), formulas, perl = TRUE)
}

formulas_of <- function(equation) {
  if (is.data.frame(equation)) equation$formula[nzchar(equation$formula)] else c(equation)
}

# For each case, the values of its last cells on its rows. An error value is NA.
run_sheet <- function(cases) {
  row <- 0
  rows <- lapply(cases, function(case) {
    inputs <- do.call(paste0, c(list(character(nrow(case$data))), lapply(case$data, value_cells)))
    vapply(inputs, function(cells) {
      row <<- row + 1
      # With this prefix, LibreOffice parses a formula as Excel's.
      formulas <- xml_text(filled_down(formulas_of(case$equation), row))
      formulas <- sprintf("<table:table-cell table:formula=\"msoxl:%s\"/>", formulas)
      paste(c("<table:table-row>", cells, formulas, "</table:table-row>"), collapse = "")
    }, "")
  })
  spaces <- c("office", "table", "text")
  folder <- withr::local_tempdir()
  writeLines(con = file.path(folder, "in.fods"), useBytes = TRUE, enc2utf8(c(
    "<?xml version='1.0' encoding='UTF-8'?>", "<office:document",
    sprintf("xmlns:%1$s='urn:oasis:names:tc:opendocument:xmlns:%1$s:1.0'", spaces),
    "xmlns:msoxl='http://schemas.microsoft.com/office/excel/formula' office:version='1.2'",
    "office:mimetype=\"application/vnd.oasis.opendocument.spreadsheet\">",
    "<office:body><office:spreadsheet><table:table table:name='cases'>", unlist(rows),
    "</table:table></office:spreadsheet></office:body></office:document>"
  )))
  # R's library path hides some of LibreOffice's own libraries.
  withr::local_envvar(LD_LIBRARY_PATH = NA, LC_ALL = "C.UTF-8")
  profile <- sub("^/*", "file:///", utils::URLencode(normalizePath(folder, "/")))
  system2("soffice", stdout = FALSE, stderr = FALSE, timeout = 300, shQuote(c(
    paste0("-env:UserInstallation=", profile, "/profile"), "--headless", "--convert-to",
    "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,false", "--outdir", folder,
    file.path(folder, "in.fods")
  )))
  table <- as.matrix(utils::read.csv(
    file.path(folder, "in.csv"), header = FALSE, colClasses = "character", blank.lines.skip = FALSE
  ))
  Map(cases, cumsum(lengths(rows)), f = function(case, last) {
    width <- sum(vapply(case$data, NCOL, 0)) + length(formulas_of(case$equation))
    cells <- table[tail(seq_len(last), nrow(case$data)), tail(seq_len(width), NCOL(case$expected))]
    stopifnot(grepl("^(-?[0-9]|#(N/A|NUM!|DIV/0!|VALUE!)$|Err:50[23]$)", cells))
    suppressWarnings(as.numeric(cells))
  })
}

sheet_data <- withr::with_seed(1, {
  n <- 80
  data <- data.frame(
    x = runif(n, 1, 9), z = rnorm(n, 100, 20), g = sample(c("a", "A", "=1+1"), n, TRUE),
    grade = ordered(sample(c("low", "mid", "top"), n, TRUE)), cyl = sample(c(4, 6, 8), n, TRUE),
    on = runif(n) < 0.5, day = as.Date("2020-01-01") + sample(400, n),
    time = .POSIXct(1.7e9 + sample(900, n), "UTC"), wait = as.difftime(runif(n), units = "hours")
  )
  data$y <- sin(data$x) + (data$g == "a") + data$z / 50 + rnorm(n, 0, 0.1)
  data
})

# The odd categories draw warnings.
sheet_net <- function(formula, data = sheet_data, size = 2, ...) {
  fit <- function() levnet(formula, data, size = size, decay = 0.1, n_starts = 1, ...)
  suppressWarnings(seeded(fit()), classes = "levnet_warning")
}

sheet_case <- function(fit, data = sheet_data[1:8, ], expected = predict(fit, data)) {
  list(equation = export_equation(fit, "excel"), data = data[input_names(fit)], expected = expected)
}

model_cases <- function() {
  odd <- c("say \"hi\", (A2", "two\nlines", "\u00e9t\u00e9 \u6e29*", strrep("long\"", 70), "")
  texts <- data.frame(y = sheet_data$y, `=A1` = odd, check.names = FALSE)
  boxed <- data.frame(y = sheet_data$y, m = I(as.matrix(sheet_data[1:2])), w = sheet_data$cyl)
  gaps <- transform(sheet_data, x = replace(x, 2:3, NA))
  blanks <- rbind(data.frame(conc = 0, rate = 1, state = "treated"), Puromycin)
  far <- data.frame(x = 1, y = c(-1e5, 1e5))
  bad <- data.frame(x = c(NA, 1, 1, 1, 1), g = c("a", NA, "b", "a", "a"), cyl = c(4, 4, 4, 5, 4))
  bad$on <- c(TRUE, TRUE, TRUE, TRUE, NA)
  links <- c("logit", "probit", "cauchit", "cloglog", "log", "sqrt", "inverse", "1/mu^2")
  c(
    list(
      kinds = sheet_case(sheet_net(y ~ .)), mean = sheet_case(sheet_net(y ~ 1, size = 0)),
      crossed = sheet_case(sheet_net(y ~ x * g + grade:z + factor(cyl) + g:on, skip = TRUE)),
      terms = sheet_case(sheet_net(y ~ poly(x, 4) + scale(z) + I(g == "a") + offset(log(z)))),
      cancelling = sheet_case(sheet_net(y ~ x * time, size = 0)),
      quadratic = sheet_case(sheet_net(y ~ x + time, size = 0, degree = 2)),
      committee = sheet_case(committee(seeded(levnet(y ~ x + grade, sheet_data, size = 1:3)))),
      curve = sheet_case(
        seeded(levnls(rate ~ top[state] * conc / (half + conc), Puromycin)), Puromycin
      ),
      blank = sheet_case(levnls(rate ~ top / (1 + (half / conc)^power), blanks), blanks[1:3, ]),
      blanks = sheet_case(levnls(rate ~ top[state] / (1 + half[state] / conc), blanks), blanks),
      texts = sheet_case(sheet_net(y ~ ., texts, size = 0), texts[1:5, ]),
      matrix = sheet_case(sheet_net(y ~ m + w, boxed), boxed[1:4, ]),
      gaps = sheet_case(
        sheet_net(y ~ ifelse(is.na(x), 0, x) + I(!is.na(x) & x > 4), gaps), gaps[1:6, ]
      ),
      classes = sheet_case(sheet_net(g ~ x + y)),
      far_classes = sheet_case(sheet_net(g ~ x + y, size = 0), far),
      far_odds = sheet_case(sheet_net(on ~ x + y, size = 0), far),
      bad = sheet_case(sheet_net(y ~ x + g + factor(cyl) + on), bad, rep(NA, 5)),
      bad_classes = sheet_case(sheet_net(grade ~ x + g), bad[1:3, ], matrix(NA, 3, 3)),
      text_for_number = sheet_case(sheet_net(y ~ x), data.frame(x = "one"), NA)
    ),
    lapply(setNames(nm = links), function(link) {
      family <- do.call(quasi, list(link, "mu(1-mu)"))
      fit <- levnet(hits / trials ~ x, family_data, size = 0, family = family)
      sheet_case(fit, family_data[1:4, ])
    }),
    lapply(family_cases, function(case) {
      sheet_case(fit_family_case(case, "formula"), family_data[1:4, ])
    })
  )
}

# A case of an expression that need not be fitted. Where R has no finite value, the sheet has none.
expression_case <- function(expr, data) {
  model <- lower_model(language = "excel", list(
    terms = list(expr), labels = "", outputs = list(quote(.term(1))), env = asNamespace("stats"),
    variables = as.list(data), link = link_code(gaussian_likelihood())
  ))
  expected <- as.double(suppressWarnings(eval(expr, data, asNamespace("stats"))))
  list(
    equation = write_excel(model, NULL, 15), data = data,
    expected = replace(expected, !is.finite(expected), NA)
  )
}

operation_cases <- function() {
  data <- data.frame(
    x = c(0, 0.5, 2.5, -1.5, -8, 2.675, 0.15, 0.25, 1e-6, 35, -40.25, 3),
    y = c(0, 2, -1, 3, 0.375, 0.25, 1.5, -2, 4, 0.5, 1, 3)
  )
  of_x <- c(setdiff(native_functions, ".erfc"), "sign", "sinpi", "cospi", "!", "-", "qlogis")
  of_both <- c(binary_operators, "%%", "%/%", "xor", "atan2", "pmin", "pmax")
  exprs <- c(
    lapply(of_x, rlang::call2, quote(x)), lapply(of_both, rlang::call2, quote(x), quote(y)),
    alist(
      -x^2, (-x)^2, 2^-x^2, 2^y^2, x^(1 / 3), x - (y - x) / -2, round(x, 1), round(x, 2),
      round(x, -1), log(x, 3), x %in% c(0.5, 3), ifelse(x > 0, log(x), y), (x > 0) == (y > 0),
      ifelse((x > 0) * (y > 0), 1, 2), (-8)^(x / 1.5), 1 / (2 + exp(x)),
      plogis(100 * x), plogis(x, log.p = TRUE), pnorm(x, 1, y + 3), pnorm(x, log.p = TRUE),
      dnorm(x, 1, y + 3), exp(-exp(100 * x)), 1e6 * expm1(x), 1e6 * log1p(x)
    )
  )
  setNames(lapply(exprs, expression_case, data), vapply(exprs, deparse1, ""))
}

large_cases <- function() {
  data <- sheet_data[1:2, "x", drop = FALSE]
  nested <- function(name, n) Reduce(function(inner, k) call(name, inner), seq_len(n), quote(x))
  wide <- seeded(as.data.frame(matrix(rnorm(270 * 300), 300)))
  levels <- sprintf("level %03d", 1:261)
  many <- sheet_net(y ~ g, seeded(data.frame(g = levels[-261], y = rnorm(520))), size = 0)
  some <- data.frame(g = levels[c(1, 130, 260, 261)])
  list(
    deep = expression_case(nested("sin", 70), data),
    repeated = expression_case(nested("log1p", 12), data),
    wide = sheet_case(sheet_net(V1 ~ ., wide, size = 0), wide[1:2, ]),
    levels = sheet_case(many, some, c(predict(many, head(some, 3)), NA))
  )
}

test_that("LibreOffice gives predict()'s values, from formulas within Excel's limits", {
  skip_on_cran()
  skip_if(Sys.which("soffice") == "", "LibreOffice is not installed")
  large <- large_cases()
  cases <- c(model_cases(), operation_cases(), large)
  errors <- mapply(cases, run_sheet(cases), FUN = function(case, values) {
    expected <- as.double(case$expected)
    error <- abs(values - expected) / pmax(abs(expected), 1)
    max(ifelse(is.na(values) & is.na(expected), 0, error))
  })
  expect_identical(names(errors)[is.na(errors) | errors > 1e-9], character())
  for (case in large) expect_s3_class(case$equation, "data.frame")

  formulas <- unlist(lapply(cases, function(case) formulas_of(case$equation)))
  expect_lte(max(nchar(formulas)), 8192)
  literal <- "\"([^\"]|\"\")*\""
  expect_lte(max(nchar(unlist(regmatches(formulas, gregexpr(literal, formulas))))), 255)
  bare <- gsub(literal, "", formulas)
  depths <- lapply(strsplit(bare, ""), function(x) cumsum((x == "(") - (x == ")")))
  expect_lte(max(unlist(depths)), 64)
  expect_no_match(gsub("(?<![0-9])0\\.0*|\\.", "", bare, perl = TRUE), "[0-9]{16}|\\^|[a-z]")
  # Emptying the innermost brackets in turn shows each function's own arguments.
  while (any(grepl("(", bare, fixed = TRUE))) {
    lists <- unlist(regmatches(bare, gregexpr("\\([^()]*\\)", bare)))
    if (max(nchar(gsub("[^,]", "", lists))) >= 255) break
    bare <- gsub("\\([^()]*\\)", "", bare)
  }
  expect_no_match(bare, "(", fixed = TRUE)
})

test_that("one formula says which cell is which variable", {
  line <- levnet(mpg ~ log(hp) + I(-wt^2), mtcars, size = 0)
  equation <- export_equation(line, "Excel", digits = 3)
  expect_match(equation, "^=IF\\(AND\\(ISNUMBER\\(A2\\), ISNUMBER\\(B2\\)\\), .*, NA\\(\\)\\)$")
  expect_match(equation, "*LN(A2) + ", fixed = TRUE)
  expect_match(equation, "*(-POWER(B2, 2))", fixed = TRUE)
  expect_identical(
    attr(equation, "inputs"), c(A2 = "the variable \"hp\"", B2 = "the variable \"wt\"")
  )
})

test_that("a table starts with the inputs and ends with the classes, and names stay text", {
  data <- setNames(sheet_data[c("g", "x", "day")], c("g", "=B1", "day"))
  data$g <- factor(data$g, c("a", "A", "=1+1"))
  table <- export_equation(sheet_net(g ~ ., data), "excel")
  expect_identical(table$cell, paste0(LETTERS[seq_len(nrow(table))], 2))
  expect_identical(table$holds[1:2], c("the variable \"=B1\"", "the variable \"day\", as a date"))
  expect_identical(which(table$formula == ""), 1:2)
  expect_identical(tail(table$holds, 3), sprintf("the probability of \"%s\"", levels(data$g)))
  expect_match(table$holds, "^[a-z]")
  expect_identical(vapply(c(26, 27, 703, 16384), cell_name, ""), c("Z2", "AA2", "AAA2", "XFD2"))
})

test_that("a formula of short numbers is spread over cells before it passes 16,384 bytes", {
  # Each number takes 9 bytes, however it is written.
  terms <- paste(rep("1.5*A2", 1000), collapse = "+")
  expect_lt(nchar(terms), 8191)
  expect_false(fits_cell(terms))
  expect_true(fits_cell(substr(terms, 1, 5599)))
})

test_that("what a spreadsheet cannot hold is refused", {
  refused <- function(formula, reason, data = sheet_data) {
    fit <- sheet_net(formula, data, size = 0)
    expect_refusal(export_equation(fit, "excel"), "unsupported", reason)
  }
  refused(y ~ besselJ(x, 0), "besselJ")
  refused(y ~ pmin(x, Inf), "infinite")
  refused(y ~ g, "category", transform(sheet_data, g = strrep(g, 3000)))
  expect_refusal(cell_name(16385), "unsupported", "columns")
})

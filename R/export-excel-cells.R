# A row of cells, and formulas that stay within Excel's limits.

# With `spread`, steps and long parts get cells of their own. Without it they are written in place,
# and a formula that outgrows its cell signals `levnet_long_formula`. `checks` collects what must
# hold for the result to be a number.
new_sheet <- function(holds, dialect, spread) {
  rlang::new_environment(list(
    holds = holds, formulas = character(length(holds)), dialect = dialect, spread = spread,
    checks = list()
  ))
}

cell_name <- function(column) {
  if (column > 16384) {
    refuse_sheet("it needs more than 16,384 columns")
  }
  name <- "2"
  while (column > 0) {
    name <- paste0(LETTERS[(column - 1) %% 26 + 1], name)
    column <- (column - 1) %/% 26
  }
  name
}

refuse_sheet <- function(reason) {
  levnet_abort("unsupported", c(
    "The equation cannot be written for a spreadsheet: {reason}.",
    i = "Export it to R, C or Python."
  ))
}

written <- function(text, level = binding[["whole"]]) call(".text", text, level)

# Excel allows a formula 8,192 characters of UTF-16, and twice as many bytes once it is parsed. This
# is the larger of its characters and half of those bytes.
formula_length <- function(text) {
  characters <- nchar(text) + sum(utf8ToInt(text) > 65535)
  rest <- gsub("\"[^\"]*\"", "\"", text)
  bytes <- 2 * (characters - nchar(rest))
  for (pattern in names(token_bytes)) {
    marked <- gsub(pattern, "_", rest, perl = TRUE)
    rest <- gsub("_", "", marked, fixed = TRUE)
    bytes <- bytes + token_bytes[[pattern]] * (nchar(marked) - nchar(rest))
  }
  max(characters, bytes / 2)
}

# The most that each token takes in [MS-XLSB]: IF with its jumps, any other function, a cell, a
# number, a run of spaces, and whatever is left.
token_bytes <- c(
  `\\bIF\\(` = 16, `[A-Z][A-Z0-9]*\\(` = 4, `\\b[A-Z]+2\\b` = 7, `[0-9.]+(E[-+]?[0-9]+)?` = 9,
  ` +` = 4, `[^,)]` = 1
)

# The defaults are Excel's limits, less the "=". Every bracket counts as a level, to be safe.
fits_cell <- function(text, characters = 8191, levels = 64) {
  codes <- utf8ToInt(gsub("\"[^\"]*\"", "", text))
  depth <- cumsum((codes == utf8ToInt("(")) - (codes == utf8ToInt(")")))
  formula_length(text) <= characters && all(depth <= levels)
}

add_cell <- function(text, sheet, holds) {
  if (!fits_cell(text)) {
    refuse_sheet("a category's name is too long for a formula")
  }
  sheet$holds <- c(sheet$holds, holds)
  sheet$formulas <- c(sheet$formulas, paste0("=", text))
  length(sheet$formulas)
}

# What stands for a written `part` in other formulas.
keep_cell <- function(part, sheet, holds = "a step") {
  if (!sheet$spread || !is.call(part) || grepl("^[A-Z]+2$", part[[2]])) {
    return(part)
  }
  column <- match(paste0("=", part[[2]]), sheet$formulas)
  written(cell_name(if (is.na(column)) add_cell(part[[2]], sheet, holds) else column))
}

# A call of written parts, written. A part is short enough that any three fit in a formula.
write_part <- function(call, sheet) {
  text <- write_expression(call, sheet$dialect)
  part <- written(text, precedence(call, sheet$dialect))
  if (!sheet$spread && !fits_cell(text)) {
    rlang::signal("", "levnet_long_formula")
  }
  if (sheet$spread && !fits_cell(text, 2500, 60)) keep_cell(part, sheet) else part
}

# A weighted sum, or the function `name` of any number of parts, in groups that fit.
write_many <- function(name, parts, sheet, weights = rep(1, length(parts))) {
  is_sum <- name == ".sum"
  sizes <- vapply(parts, function(part) formula_length(write_expression(part, sheet$dialect)), 0)
  # The allowance covers a weight, and keeps a function below 255 arguments.
  groups <- cumsum(sizes + 55) %/% 5500
  if (!sheet$spread) {
    groups <- if (is_sum) 0 else seq_along(parts) %/% 255
  }
  joined <- lapply(unname(split(seq_along(parts), groups)), function(k) {
    write_part(as.call(c(as.name(name), if (is_sum) list(weights[k]), parts[k])), sheet)
  })
  if (length(joined) == 1) {
    return(joined[[1]])
  }
  write_many(name, lapply(joined, keep_cell, sheet), sheet)
}

# A lowered expression as a written part, or as the constant that it is.
sheet_formula <- function(expr, sheet) {
  if (!is.call(expr) || rlang::is_call(expr, ".text")) {
    return(expr)
  }
  if (rlang::is_call(expr, "(")) {
    return(sheet_formula(expr[[2]], sheet))
  }
  expr <- without_overflow(expr)
  name <- as.character(expr[[1]])
  parts <- bare_conditions(expr, lapply(as.list(expr)[-1], sheet_formula, sheet))
  plainer <- sheet_operation(name, parts)
  if (!is.null(plainer)) {
    sheet_formula(plainer, sheet)
  } else if (name == ".lookup") {
    sheet_lookup(keep_cell(parts[[1]], sheet), parts[[2]], parts[[3]], sheet)
  } else if (name == ".sum" && identical(parts[[1]], 1) || name == "AND" && length(parts) == 1) {
    parts[[length(parts)]]
  } else if (name == ".sum") {
    write_many(name, parts[-1], sheet, parts[[1]])
  } else if (name %in% c("AND", "OR", "MAX")) {
    write_many(name, parts, sheet)
  } else {
    write_part(as.call(c(expr[[1]], parts)), sheet)
  }
}

# A sum of tests, which nests no deeper for more categories. An unknown one fails the `checks`.
sheet_lookup <- function(key, keys, values, sheet) {
  tests <- lapply(unname(keys), function(value) call(".is", key, value))
  sheet$checks <- c(sheet$checks, as.call(c(quote(OR), tests)))
  sheet_formula(weighted_sum(values, tests), sheet)
}

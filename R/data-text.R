# Text that would become a factor by accident.

# More distinct values than this are unlikely to be categories written as numbers.
few_levels <- 10

# Labels of ranges: "(0,10]" from cut(), "<10", "10-20" and "65+".
interval_pattern <- "^[[(].+,.+[])]$"
band_pattern <- paste(
  sep = "|", interval_pattern, "^(<|>|\u2264|\u2265)", "[0-9] ?[+]$",
  "[0-9]%? ?(-|\u2013|to) ?[$]?[0-9.,]+%?$"
)

# Marks of values that a method could not measure.
undetected_pattern <- "^ *(<|>|n[.]?d[.]?$|b[.]?[dlq]|l?lo[dq])"

# Text read in the wrong encoding still serves as labels, but string functions refuse its bytes.
printable <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

parse_numbers <- function(text) suppressWarnings(as.numeric(iconv(text, to = "ASCII", sub = "?")))

check_text_inputs <- function(frame) {
  terms <- attr(frame, "terms")
  variables <- as.list(attr(terms, "variables"))[-1]
  # Where the formula says factor(x), the user means it.
  bare <- names(frame)[seq_along(variables)][vapply(variables, is.name, logical(1))]
  columns <- as.list(frame)[setdiff(bare, names(frame)[attr(terms, "response")])]
  check_numbers_as_text(columns)
  for (name in names(columns)) {
    check_identifier(columns[[name]], name)
    warn_untidy_labels(columns[[name]], name)
    warn_quantities(columns[[name]], name)
  }
}

check_numbers_as_text <- function(columns) {
  for (name in names(columns)) {
    example <- misread_number(columns[[name]])
    if (!is.null(example)) {
      levnet_abort("numbers_as_text", c(
        "{.var {name}} seems to hold numbers, but it is text, such as {.val {example}}.",
        i = "Read the data again with {.code dec = \",\"} for decimal commas, or with
             {.arg na.strings} for marks of missing values, and remove units and separators.",
        i = if (grepl(undetected_pattern, example, ignore.case = TRUE)) {
          "A response beyond a limit is fitted as censored if it gives the limit, as in
           {.val <0.05}. To drop such rows would bias the fit."
        },
        i = "If the values are categories, wrap the column in {.fn factor} in the formula."
      ))
    }
  }
}

# A row of units under the header makes numbers text, and is then dropped for its empty cells.
check_dropped_text <- function(given, kept) {
  numbers <- function(column) is.character(column) && !anyNA(parse_numbers(unique(column)))
  text <- intersect(names(Filter(numbers, kept)), names(given))
  check_numbers_as_text(Filter(function(column) !numbers(na.omit(column)), as.list(given)[text]))
}

# A value that shows why a column of numbers was read as text, or NULL if it is no such column.
misread_number <- function(column) {
  if (!is.character(column) && !(is.factor(column) && !is.ordered(column))) {
    return(NULL)
  }
  values <- printable(unique(as.character(column[!is.na(column)])))
  # A blank is not why the column is text, so it is the last example to show.
  values <- values[order(trimws(values) == "")]
  many <- length(values) > few_levels
  parsed <- parse_numbers(values)
  if (!anyNA(parsed)) {
    # Codes such as "1", "2", "3" are categories, and so is any factor that the user made.
    return(if (is.character(column) && (many || any(parsed != round(parsed)))) values[1])
  }
  misread_among_labels(values, parsed, many, is.character(column))
}

# The same, where some `values` were not `parsed` as numbers.
misread_among_labels <- function(values, parsed, many, is_character) {
  # "0", "1", "2" and ">2" are categories. Among many numbers, "<0.5" is a limit of detection.
  band <- grepl(band_pattern, trimws(values), perl = TRUE)
  if (!many && all(band | (!is.na(parsed) & parsed == round(parsed)))) {
    return(NULL)
  }
  # Among few values, "1st" or "2a" are labels; among many, the letters are units.
  unit <- if (many) "[^0-9]{0,6}" else "[^[:alnum:]+]{0,2}"
  digits <- "[0-9]([0-9.,' \u00a0\u202f]*[0-9])?([eE][-+]?[0-9]+)?"
  number <- paste0("^[^[:alnum:]]{0,3}", digits, unit, "$")
  dotted_date <- grepl("^[0-9]{1,2}[.][0-9]{1,2}[.][0-9]{2,4}$", values)
  numeric <- grepl(number, trimws(values), perl = TRUE) & !band & !dotted_date
  if (mean(numeric) > 0.5 && (many || is_character)) values[is.na(parsed)][1]
}

check_identifier <- function(column, name) {
  if (!is_text(column) || is.factor(column) && all(grepl(interval_pattern, levels(column)))) {
    return(invisible())
  }
  n_levels <- length(unique(column))
  all_differ <- n_levels == length(column) && n_levels > 2
  if (all_differ || n_levels > max(few_levels, 0.8 * length(column))) {
    levnet_abort("identifier", c(
      "{.var {name}} has {n_levels} different values in {length(column)} rows, such as
       {.val {printable(as.character(column[1]))}}: it looks like an identifier.",
      i = "Leave it out of the formula or, if it holds dates or numbers, convert it."
    ))
  }
}

# A few doses with their unit, or a few dates, may be meant as categories. Two values fit alike
# either way.
warn_quantities <- function(column, name) {
  values <- trimws(printable(if (is.character(column)) unique(na.omit(column)) else character()))
  kinds <- c(
    `amounts with their unit` = mean(has_unit(values)),
    dates = mean(grepl(date_pattern, values, ignore.case = TRUE, perl = TRUE))
  )
  if (length(values) > 2 && max(kinds) > 0.5) {
    levnet_warn("labels", c(
      "{.var {name}} seems to hold {names(which.max(kinds))}, such as {.val {values[1:2]}}, and is
       fitted as {length(values)} categories.",
      i = "Convert it to numbers or dates, or wrap it in {.fn factor} if categories are meant."
    ))
  }
}

date_pattern <- local({
  month <- paste0("(", paste(month.abb, collapse = "|"), ")[a-z]*[.]?")
  paste0(
    "^([0-9]{1,4}([-/.])[0-9]{1,2}\\2[0-9]{1,4}|[0-9]{4}-[01][0-9]|[0-9]{1,2}[- .]*", month,
    "[- ]*[0-9]*|", month, " [0-9]{1,2},? [0-9]{4})([ T][0-9]{1,2}:.*)?$"
  )
})

# "5 mg", or "5mg" among others that end alike. "1st" and "2a" are labels.
has_unit <- function(values) {
  number <- "^[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?"
  units <- sub(number, "", values, perl = TRUE)
  shaped <- units != values & grepl("^ ?[^0-9 +.,:-][^ ]{0,9}$", units, perl = TRUE) &
    !grepl("^(st|nd|rd|th)$", units)
  ends <- substring(units, nchar(units))
  shaped & (startsWith(units, " ") | length(unique(ends[shaped])) == 1)
}

# "a", "a " and "A" are rarely three categories, and "" is usually a missing value.
warn_untidy_labels <- function(column, name) {
  if (!is_text(column)) {
    return(invisible())
  }
  labels <- printable(unique(as.character(column)))
  narrow <- chartr("\uff01-\uff5e", "!-~", labels)
  tidy <- tolower(trimws(narrow, whitespace = "[\\h\\v]"))
  alike <- labels[tidy %in% tidy[duplicated(tidy)]]
  if (length(alike) > 0) {
    levnet_warn("labels", c(
      "{.var {name}} has categories that differ only in case or spaces: {.val {alike}}.",
      i = "They are fitted apart. Spell them alike if they are the same."
    ))
  }
  stray <- setdiff(stray_labels(column), alike)
  if (length(stray) > 0) {
    levnet_warn("labels", c(
      "{.var {name}} has {.val {stray}} in one row only, which looks like another category
       misspelt.",
      i = "It is fitted apart. Correct it, or wrap the column in {.fn factor} if it is meant."
    ))
  }
  if ("" %in% tidy) {
    levnet_warn("labels", c(
      "{.var {name}} has blank values, which are fitted as a category.",
      i = "If they are missing, read the data with {.code na.strings = c(\"NA\", \"\")}."
    ))
  }
}

# Text that occurs once, and holds a common label give or take a character. Numbered labels, such as
# "batch 1" and "batch 2", are meant to differ.
stray_labels <- function(column) {
  counts <- if (is.character(column)) table(printable(column))
  once <- names(counts)[counts == 1]
  common <- names(counts)[counts >= 3 & nchar(names(counts), "bytes") >= 4]
  common <- common[!grepl("[0-9]", common)]
  if (length(once) > 0 && length(common) > 0) {
    once[colSums(utils::adist(common, once, partial = TRUE) <= 1) > 0]
  }
}

# Every constant of the search for mistakes, with its reason. Errors are in standard deviations.
suspicion <- list(
  # Columns. A gap is a share of the range of the values before it.
  most_share = 0.1, # more rows than this are a feature of the data
  apart_gap = 0.25, # leaves a value too lonely to help judge itself
  far_gap = 1.5, # is seldom chance,
  few_rows = 12, # except among fewer rows than this
  code_gap = 0.5, # nines need less, since they are rare by chance
  skew = 4, # a tail this many times as long as the other calls for a logarithm

  # Errors.
  least_cutoff = 5, # real noise has longer tails than Gaussian noise
  glance = 4.5, # a little less, in the fit's own held-out errors, makes a summary search
  luck = 7, # at this error, a lone input's repair is as likely as a wrong response
  gross_share = 0.5, # of the sum of squares, which a row must add to draw a warning
  network_accuracy = 0.003, # of the response's spread

  # References.
  sizes = c(1L, 2L, 4L, 7L, 12L, 20L),
  most_parameters = 130,
  component_share = 0.15, # of the rows of wide data, which leaves most of them to judge by
  rows_per_weight = 2.5, # with fewer, a network can fit any chosen rows too well
  least_gain = 0.1, # in the logarithm of the squared error; less is luck
  choice_cost = 4, # over the degrees of freedom: what chance gains by each further choice
  excess_cost = 10, # on the same scale, for the share of rows left out beyond `most_share`
  most_rows = 1000, # enough to fit a reference, which then judges them all
  holes = 2, # places where a reference may have bent to a cluster of mistakes,
  hole_centres = 20 # chosen among this many of its worst rows
)

#' Rows that look like mistakes
#'
#' Finds slipped decimal points, wrong signs, codes such as 9999 or -999, and other wild values, in
#' the response or in an input. It changes nothing: check each row against your records, then
#' correct it, or leave it out with `subset`.
#'
#' A fit may bend to meet a mistake, and several mistakes may hide each other. So the rows are
#' judged by other models: a plane, a quadratic surface, small networks and, for [levnls()], the
#' formula itself. Each is fitted to the rows that agree best, and then takes in every row that it
#' can predict. A row that the best of them misses by more than five standard deviations is a
#' suspect. The limit is higher with few rows, and it follows noise that changes with the mean.
#'
#' An input is blamed if it is a code, if moving its decimal point or changing its sign explains the
#' response, or if it lies far beyond the rest of its column and the response does not bear it out.
#' Otherwise the response is named, so look at the whole row. A real peak that only one or two rows
#' show cannot be told from a mistake.
#'
#' For classes only the inputs are checked, since any class may occur. Inputs that are categories or
#' matrices are passed over, and so are rows of zero weight.
#'
#' [levnet()] and [levnls()] warn of gross mistakes, with the class `levnet_warning_suspect_rows`.
#' The plots mark all the suspects. [summary()] reports them too, though with more than 50 rows it
#' searches only if some value or held-out error stands out. The result does not depend on the seed.
#'
#' @param fit A fit from [levnet()] or [levnls()], or a [committee()].
#' @param x The result of `suspect_rows()`.
#' @param ... Unused.
#' @return A data frame of class `levnet_suspects`, with a row for each suspect value, and no row if
#' there is none. `tidy()` gives it as a tibble.
#' * `row` is the position in the data as you gave them, whatever their row names, and counting any
#'   rows that `subset` or `na.action` left out. So `data[row, ]` shows it.
#' * `column` is the name of the variable, and `value` is what it holds.
#' * `expected` is what the other rows suggest, in the same units. For an input it is the repaired
#'   value or, failing that, an ordinary one that suits the response.
#' * `reason` is the likeliest kind of mistake.
#'
#' Its row names are those of the data, by which warnings, summaries and plots call a row.
#' @examples
#' typed <- cars
#' typed$dist[20] <- 260
#' typed$speed[35] <- -999
#' fit <- levnet(dist ~ speed, typed, size = 0)
#' suspect_rows(fit)
#' @export
suspect_rows <- function(fit) {
  local_progress("Looking for mistakes")
  found <- find_suspects(open_fit(fit))
  structure(
    found[c("row", "column", "value", "expected", "reason")], row.names = make.unique(found$name),
    class = c("levnet_suspects", "data.frame")
  )
}

#' @export
print.levnet_suspects <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  if (nrow(x) == 0) {
    writeLines("No value looks mistaken.")
    return(invisible(x))
  }
  # The columns differ in their units, so each number has its own format. A value is shown as typed.
  shown <- as.data.frame(x)
  precision <- c(value = 7, expected = digits)
  for (name in intersect(names(precision), names(x))) {
    shown[[name]] <- format_each(x[[name]], precision[[name]])
  }
  writeLines(paste0(count_mistaken(nrow(x)), ":"))
  print(shown, row.names = !identical(row.names(x), make.unique(as.character(x$row))), ...)
  invisible(x)
}

#' @rdname suspect_rows
#' @export
tidy.levnet_suspects <- function(x, ...) {
  warn_unused(...)
  as_tidy(x)
}

# The table of suspect_rows(), with whether each mistake is `gross` in a fit to `n` rows.
find_suspects <- function(fit, n = count_used(fit)) {
  force(n)
  fit$weights <- fit$model[["(weights)"]] <- base_weights(fit)
  fit$held_out <- NULL
  fit <- with_blocks(fit)
  if (!all(weighted_rows(fit))) {
    fit <- fit_rows(fit, which(weighted_rows(fit)))
  }
  found <- with_own_stream(suppressWarnings(blame_apart_from_pile(fit)))
  found <- found[order(found$index), ]
  found <- found[!excused_by_filling(fit, found), ]
  found <- found[!duplicated(paste(fit$rows[found$index], found$column)), ]
  value <- numeric(nrow(found))
  for (name in unique(found$column)) {
    own <- found$column == name
    value[own] <- (fit$data[[name]] %||% fit$y)[found$index[own]]
  }
  label <- given_labels(attr(fit$data, "row.names")[found$index])
  list2DF(c(
    list(row = fit$rows[found$index], value = value, name = label),
    found[c("column", "expected", "reason")], list(gross = found$severity > gross_error(n))
  ))
}

# A filled value is nobody's mistake, and may be why its row is missed. So such a row is blamed only
# for a value that its own column shows to be wrong.
excused_by_filling <- function(fit, found) {
  filled <- filled_rows(fit)
  as.logical(Map(found$column, found$index, f = function(column, row) {
    if (!filled[row] || anyNA(fit$unfilled[[column]][row])) {
      return(filled[row])
    }
    place <- place_values(fit$data[[column]] %||% fit$y)
    !place$far[row] && !place$code[row]
  }))
}

# Responses that pile up on one value, as on a floor at 0, would make every other look wild. So the
# others are judged by themselves, and the rows of the pile by their inputs alone, as censored rows
# are.
blame_apart_from_pile <- function(fit) {
  inputs <- plain_numbers(fit, setdiff(measured_inputs(fit), categorical_inputs(fit)))
  places <- lapply(fit$data[inputs], place_values)
  piled <- if (!is.null(gaussian_scale(likelihood_of(fit)))) is_piled(fit$y) | censored_rows(fit)
  if (!any(piled) || all(piled) || length(unmovable_terms(fit)) > 0) {
    return(blame_rows(fit, places))
  }
  others <- which(!piled)
  found <- blame_rows(fit_rows(fit, others), lapply(places, lapply, `[`, others))
  found$index <- others[found$index]
  # A few such values may have any spread.
  found <- found[length(others) >= suspicion$few_rows | found$reason == reasons$code, ]
  of_inputs <- blame_rows(fit, places, by_response = FALSE)
  rbind(found, of_inputs[piled[of_inputs$index], ])
}

# `places` has place_values() of each input.
blame_rows <- function(fit, places, by_response = TRUE) {
  any_input <- function(what) Reduce(`|`, lapply(places, `[[`, what), logical(length(fit$rows)))
  apart <- any_input("apart")
  screen <- NULL
  has_response <- by_response && any(all.vars(fit$terms[[2]]) %in% names(fit$data)) &&
    !any(attr(fit$terms, "reach")[names(fit$model)[1]] %in% c("window", "all"))
  if (has_response && !is.null(gaussian_scale(likelihood_of(fit)))) {
    measured <- measurements(fit)
    wild <- place_values(fit$y)$far
    # In a design, or with many inputs, too many rows lie apart to do without them.
    barred <- any_input(if (sum(apart) <= most_mistakes(length(apart))) "apart" else "far")
    screen <- screen_responses(fit, measured, !barred & !wild, barred)
  }
  found <- findings(integer(), "", 0, "", 0)
  for (name in names(places)) {
    found <- rbind(found, blame_outlying(fit, screen, name, places[[name]]))
  }
  rows <- setdiff(screen$discordant, found$index)
  if (length(rows) == 0) {
    return(found)
  }
  missed <- blame_discordant(fit, screen, measured, rows, places, response_column(fit))
  # A setting that is missed in every replicate may be real, so only a wild value there is gross.
  missed$severity[always_missed(measured$x, rows) & !wild[rows]] <- 0
  # Past the end of the other rows a curve may turn, so a miss there that no slip explains is not
  # gross, and a run of them is no mistake.
  turning <- missed$reason == reasons$missed & past_the_end(measured$x, rows)
  missed$severity[turning] <- 0
  turned <- turning & sum(turning) > most_mistakes(nrow(measured$x))
  # Far beyond the other rows any reference is only guessing, and in a long tail it is unsure.
  unsure <- any_input("far")[rows] | any_input("tail")[rows] & missed$severity <= thresholds$gross
  rbind(found, missed[!(unsure | turned) | missed$reason == reasons$code, ])
}

# For each of `rows`, whether it lies outside the range of the other rows in some column of `x`.
past_the_end <- function(x, rows) {
  limits <- apply(x[-rows, , drop = FALSE], 2, range)
  own <- t(x[rows, , drop = FALSE])
  colSums(own < limits[1, ] | own > limits[2, ]) > 0
}

# For each of `rows`, whether it has replicates in `x`, and all of them are among `rows`.
always_missed <- function(x, rows) {
  settings <- do.call(paste, as.data.frame(x))
  own <- settings[rows]
  own %in% own[duplicated(own)] & !own %in% settings[-rows]
}

gross_error <- function(n) max(thresholds$gross, sqrt(suspicion$gross_share * n))

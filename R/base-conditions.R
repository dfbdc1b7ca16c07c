# Messages are cli templates. Users' text goes in only through `{}`, so it stays text.

levnet_abort <- function(cause, message, env = parent.frame()) {
  cli::cli_abort(
    message, class = c(paste0("levnet_error_", cause), "levnet_error"), call = NULL, .envir = env
  )
}

# Laying out a message in cli or rlang takes longer than a small fit, so plain lines skip both.
levnet_warn <- function(cause, message, env = parent.frame(), brief = NULL) {
  lines <- gsub("\\s*\n\\s*", " ", message, perl = TRUE)
  templates <- grepl("{", lines, fixed = TRUE)
  lines[templates] <- vapply(lines[templates], cli::format_inline, "", .envir = env)
  bullets <- c("", paste0(c(cli::symbol$info, cli::symbol$cross), " "))
  warning(warningCondition(
    paste0(bullets[match(rlang::names2(message), c("", "i", "x"))], lines, collapse = "\n"),
    brief = brief, class = c(paste0("levnet_warning_", cause), "levnet_warning")
  ))
}

levnet_inform <- function(cause, text) {
  class <- c(paste0("levnet_message_", cause), "levnet_message", "message", "condition")
  message(structure(list(message = paste0(strwrap(text), "\n", collapse = "")), class = class))
}

time_limit_messages <- c(
  "reached elapsed time limit", "reached CPU time limit", "reached session elapsed time limit",
  "reached session CPU time limit"
)

# Whether an error asks for all work to end. R's time limits have no class, only a translated text.
is_stop <- function(error) {
  texts <- c(time_limit_messages, gettext(time_limit_messages, domain = "R"))
  said <- gsub("\\s+", " ", conditionMessage(error)[1], useBytes = TRUE)
  inherits(error, c("interrupt", "TimeoutException")) ||
    any(vapply(texts, grepl, NA, said, fixed = TRUE, useBytes = TRUE))
}

# The value of `expr` or, if it fails, of `otherwise`. A stop is no failure, and goes on up. This is
# for the code of users and of other packages: around our own it would hide a bug.
if_possible <- function(expr, otherwise = NULL) {
  tryCatch(expr, error = function(error) if (is_stop(error)) stop(error) else otherwise)
}

# The same for our own code, which fails on purpose only through levnet_abort().
unless_refused <- function(expr, otherwise = NULL) {
  tryCatch(expr, levnet_error = function(error) otherwise)
}

# Gives an error from R's own machinery our class, and says where it arose.
with_levnet_errors <- function(expr, cause, context) {
  withCallingHandlers(expr, error = function(error) {
    if (!inherits(error, "levnet_error") && !is_stop(error)) {
      levnet_abort(cause, c("{context}", x = "{conditionMessage(error)}"))
    }
  })
}

# The first few of many names, as one string.
list_some <- function(names, most = 5) {
  shown <- paste(utils::head(names, most), collapse = ", ")
  if (length(names) > most) paste0(shown, " and ", length(names) - most, " more") else shown
}

# The observations of a table's row "3" are named "3 <#1>", "3 <#2>" and so on.
observation_labels <- function(labels, copies) paste0(labels, " <#", copies, ">")

given_labels <- function(names) sub(" <#[0-9]+>([.][0-9]+)?$", "", names)

# "row 3" or "rows 3, 7".
name_rows <- function(names) {
  names <- unique(given_labels(names))
  paste(if (length(names) == 1) "row" else "rows", list_some(names))
}

percent <- function(share) paste0(format(100 * share), "%")

count_of <- function(n, noun) paste(n, if (n == 1) noun else paste0(noun, "s"))

split_off_groups <- function(formula, by) list(formula = formula, by = by)

# The layout that docs/design.md describes, checked on the sources.

rooms <- c(
  "base", "engine", "data", "likelihood", "predictor", "prior", "search", "fit", "predict",
  "assess", "check", "front", "methods", "explain", "export", "plot", "compat", "manual"
)

# Under R CMD check the sources are in the unpacked tarball.
source_files <- function() {
  folders <- test_path("..", "..", c("R", "00_pkg_src/levnet/R"))
  files <- list.files(folders, "^[a-z].*[.]R$", full.names = TRUE)
  skip_if(length(files) == 0, "the sources are not at hand")
  lapply(setNames(files, sub("[.]R$", "", basename(files))), parse, keep.source = FALSE)
}

definitions <- function(code) {
  assigned <- Filter(function(expr) rlang::is_call(expr, "<-"), as.list(code))
  setNames(lapply(assigned, `[[`, 3), vapply(assigned, function(expr) deparse1(expr[[2]]), ""))
}

# The names that a file uses and does not define locally: its `functions` and its `variables`.
used_names <- local({
  found <- new.env()
  function(code) {
    body <- as.call(c(quote(list), unname(definitions(code))))
    rlang::env_cache(
      found, rlang::hash(body), codetools::findGlobals(rlang::new_function(NULL, body), FALSE)
    )
  }
})

# A line for each use of something from a higher room.
upward_calls <- function(sources) {
  floors <- setNames(match(sub("-.*", "", names(sources)), rooms), names(sources))
  defined <- lapply(sources, function(code) names(definitions(code)))
  homes <- setNames(rep(names(defined), lengths(defined)), unlist(defined))
  # A stats generic leads to its method for a fit, except in code that is written for any model.
  methods <- homes[endsWith(names(homes), ".levmodel") & startsWith(homes, "methods")]
  names(methods) <- sub("[.]levmodel$", "", names(methods))
  methods <- methods[setdiff(names(methods), c("terms", "formula", "model.frame", "model.matrix"))]
  unlist(lapply(names(sources), function(file) {
    used <- used_names(sources[[file]])
    any_model <- grepl("^(assess|check)", file) || file == "fit-foreign"
    targets <- c(
      homes[intersect(unlist(used), names(homes))],
      if (!any_model) methods[intersect(used$functions, names(methods))]
    )
    above <- targets[floors[targets] > floors[[file]]]
    sprintf("%s uses %s from %s", file, names(above), above)
  }))
}

# For each room, those of its names that other rooms use.
names_used_outside <- function(sources) {
  owners <- sub("-.*", "", names(sources))
  used <- lapply(sources, function(code) unlist(used_names(code)))
  lapply(split(sources, factor(owners, rooms)), function(own) {
    defined <- unlist(lapply(own, function(code) names(definitions(code))), use.names = FALSE)
    intersect(defined, unlist(used[owners != sub("-.*", "", names(own)[1])]))
  })
}

files_matching <- function(pattern) {
  names(Filter(function(code) any(grepl(pattern, unlist(lapply(code, deparse)))), source_files()))
}

test_that("every file is in a room, and uses only its own and those below", {
  sources <- source_files()
  expect_setequal(sub("-.*", "", names(sources)), rooms)
  expect_identical(upward_calls(sources), character())
})

test_that("each room is used only through what it offers, and offers nothing that is not used", {
  offers <- strsplit(read.dcf(test_path("rooms.dcf"))[1, ], "\\s+")
  used <- names_used_outside(source_files())
  for (room in rooms) {
    expect_identical(setdiff(used[[room]], offers[[room]]), character(), label = room)
    expect_true(all(offers[[room]] %in% used[[room]]), label = room)
  }
})

test_that("only the choice of other members, and the search's own figures, read the pool", {
  expect_setequal(
    grep("^search", files_matching("[$]pool\\b|\"pool\""), invert = TRUE, value = TRUE),
    c(
      "fit-assemble", "fit-bend", "fit-committee", "fit-schema", "fit-upgrade", "front-candidates",
      "front-nls", "plot-autoplot", "plot-search"
    )
  )
})

test_that("a call upwards is noticed, directly or through a generic", {
  sources <- list(
    `data-a` = expression(low <- function(fit) high(fit) + sigma(fit) + limit),
    `methods-b` = expression(high <- function(fit) low(fit), sigma.levmodel <- identity, limit <- 1)
  )
  expect_setequal(
    upward_calls(sources), paste("data-a uses", c("high", "limit", "sigma"), "from methods-b")
  )
})

test_that("only the engine calls C++, and only the layout knows a network's", {
  expect_setequal(
    files_matching("\\bcpp_"),
    c("engine", "engine-formula", "engine-mixed", "engine-recursion")
  )
  expect_setequal(
    files_matching("parameter_layout|n_direct"), c("predictor-layout", "predictor-network")
  )
})

test_that("few files ask which family a fit has, or whether it is a committee", {
  by_family <- paste(
    sep = "|", "is_least_squares", "is_multiclass", "inherits.*levnet_glm", "[.]levnet_glm <-",
    "family(_name\\(fit\\))? (==|!=|%in%)", "is.null\\((fit|object|modelFit)\\$levels"
  )
  expect_lte(length(files_matching(by_family)), 10)
  expect_lte(length(files_matching("is_committee|levnet_committee|[$]committee\\)")), 6)
})

test_that("no name is defined twice", {
  defined <- unlist(lapply(source_files(), function(code) names(definitions(code))))
  expect_identical(unname(defined[duplicated(defined)]), character())
})

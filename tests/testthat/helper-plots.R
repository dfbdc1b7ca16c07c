# What the first layer with that geom draws.
drawn <- function(figure, geom, which = 1) {
  layers <- which(vapply(figure$layers, function(layer) inherits(layer$geom, geom), NA))
  ggplot2::layer_data(figure, layers[which])
}

expect_draws <- function(figure) {
  withr::local_pdf(NULL)
  expect_s3_class(figure, "ggplot")
  expect_silent(print(figure))
}

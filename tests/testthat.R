library(testthat)
library(levnet)

test_check("levnet")

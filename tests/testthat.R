library(testthat)
library(levnet)

test_check("levnet", filter = Sys.getenv("LEVNET_TEST_FILTER"))

# The thresholds that several jobs share, so that each means the same everywhere.
thresholds <- list(
  usual = 3, # standard deviations, within which a value agrees with the others
  gross = 10, # standard deviations, which even t on 3 degrees of freedom seldom reaches
  level = 0.05, # of a test whose false alarm costs a remark,
  strict_level = 0.001, # and of one whose false alarm costs a warning, or changes a fit
  leverage = 0.99, # beyond it, a fit follows a row whatever its value
  least_df = 3, # residual degrees of freedom, to measure the noise
  least_rows = 10, # to show a pattern in the noise, or in a column
  sample_rows = 2000 # evenly spread, to stand for any number
)

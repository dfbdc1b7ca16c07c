# Every constant of the search, with its reason. They are the same for all data. N is the number of
# rows, and a score is on the scale of the logarithm of a squared error, so 0.01 is 1% of one.

policy <- list(
  # Sizes. Beyond a few units, one more makes too little difference to be worth its cost.
  size_ladder = c(0:4, 6L, 8L, 11L, 16L, 22L, 32L),
  most_parameters = 400, # keeps an automatic search quick,
  least_size = 2L, # but the least network that can bend both ways is tried however wide the data
  patience = 2, # sizes in a row may fail to pay: a unit may be useless until another joins it
  least_gain = 0.01, # less is within the luck of the starts
  parameters_per_row = 3, # under a decay, spare parameters do no harm and make smoother fits
  least_monotone_size = 6, # signs restrain a network, so a smaller one is needlessly stiff
  depth_ladder = list(4:3, c(8L, 4L), c(12L, 6L), c(16L, 8L), c(20L, 9L)),
  depth_need = 0.05, # the least by which one layer has beaten the linear model
  many_rows = 500, # can determine two layers, and need neither ten folds nor a decay tuned on
  nearby = -1:2, # steps from the best size, or number of columns, that a rough choice may be out

  # Few rows. To leave out a run of a design is to extrapolate, so Ep says little.
  few_rows = c(40, 50), # where the rules for designs give way to the others
  surface_rows = 100, # with more, plain networks find a peak or a bent surface by themselves
  surface_units = 4L, # enough to bend a surface in any direction; the decay stills the spare ones
  probes_per_run = 3, # settings between the runs, at which the members of a committee are judged
  bend_prior = 0.6, # times 1 / range: a Gaussian peak's second Taylor term is about that large

  # Starts. Even numbers keep two threads busy.
  starts = c(4L, 6L), # show what a size is worth: for scouts of one layer, and for any others
  plain_starts = 30L, # without a decay, many end in a poor minimum
  # Operations of one iteration. Below the first, more starts cost little beside R's own work.
  iteration_costs = c(5e5, 1.5e8), # Above the second, the minima are so alike that a pair serves.
  steepness = c(0.1, 4), # of a new unit: most start gentle, and a few steep
  output_spread = 0.03, # small output weights let the data, not the draw, shape the first steps
  link_spread = c(0.7, 3), # of a sum over the first layer, were all its units saturated
  units_offered = 4L, # a plain start keeps the best of this many times its units,
  plain_steepness = c(0.15, 2.5), # which the choice can do with a narrower range of
  peak_gain = 0.5, # how much of the tanh one standard deviation of a surface spans
  fading_decays = c(3, 3, 0.1), # in turn: the lowest minimum may need large weights

  # Descents.
  roughness = c(10, 30), # times the tolerance, for scouts of one layer and of two, and for refits
  screening_iterations = 150L, # a slower start waits, and goes on only if it is chosen
  brief_iterations = 80L, # are enough to rank a start, or to measure its error
  linear_iterations = 500L, # a limit meant for networks should not cut the linear solution short
  settled_share = 0.01, # of the edf: a smaller gain moves the fit by a tenth of its standard errors
  polishing_time = 0.2, # of the time left, which a search keeps back: diagnostics need a minimum
  pilot_time = 0.25, # of the time left, so that most goes to the search that counts
  diagnostic_pace = 4e9, # operations in a second, on a slow processor
  exact_share = 1e-12, # a residual of a millionth of the response's spread is an exact fit
  vanishing_mean = 1e-9, # under separation a fitted mean sinks to 0, and with it the loss,
  separated_condition = 1e4, # or the information in some direction

  # Scores. Ep alone favours large networks, whose overfitting it cannot see, and the evidence alone
  # favours small ones where the noise is low.
  evidence_share = c(usual = 0.5, design = 0.9),
  curve_price = 6, # over N: the best of some twenty curved models gains about that by chance
  loo_tie_share = 0.02, # "nearly the smallest Ep": up to 5% does as well, and 10% does worse

  # Rivals. Chance alone moves a score by about edf / N, so the margin closes as the data grow.
  rival_margin = 12, # with the edf, over N
  most_rivals = 10, # enough for a mean squared gap
  resolution = 50, # starts closer than this fraction of the error have found the same minimum
  raise_rate = 30, # the evidence misses the variance between rivals, so their gap raises the decay
  least_raise = 1.5, # below it the decay goes on being tuned, which exact data need to converge

  # Committees.
  average_margin_per_edf = 2, # an average forgives a weak member, the more as each one overfits
  most_members = 32, # an average gains nothing from more
  committee_gap_share = 0.5, # averaging cancels part of the members' gap, unless rows are few
  design_temperature = 2, # a share goes as this root of the evidence, which is only rough
  gap_per_batch = 0.03, # of the squared error, which pays for as many starts again at one size
  most_batches = 5,

  # Noise that is learnt from the fit: a noise model, a theta, or Student's scale.
  noise_rounds = 2, # the first noise model comes from a fit that ignored it, so there is a second
  most_searches = 4, # a search is run again if the noise that it assumed was off by more than
  noise_drift = 0.2, # this share of its variance
  most_rounds = 100, # of anything cheap that goes on until it settles

  # Robust fits.
  trimming_steps = 3, # bring a subset near its best
  far_leverage = 3, # times the mean: the usual mark of a row that lies far out

  # Refits on inner folds, which measure the error on new data.
  ample_rows = 50, # to an effective parameter: the virtual score is then within a per cent or two
  folds = 10, # lose little of the data
  starts_per_fold = 3, # with two, the gap between starts is too rough to calibrate by
  stuck_ratio = 1.5, # a refit with an Ep this far above its fold's best would not have been kept

  # Wide data. A price is on the scale of -2 log of a likelihood, and over N it adds to a score.
  edf_share = 0.9, # of the rows, which a model may spend; the rest measure the noise
  ridge_grid = 10^seq(2, -10, by = -0.1), # first decays, over the first component's variance
  lasso_penalties = 10^seq(0, -4, by = -0.1), # of the one at which the first column enters
  component_ladder = c(2, 3, 5, 8, 12, 18, 27, 40), # each half as many again
  evening = 0.5, # at 0 units hardly see the small components, and at 1 they fit their noise
  basis_margin = 0.3, # more units seldom make up for a basis that is farther behind
  plain_columns = 0.5, # of the rows: with fewer, networks on all the columns compete
  crowding_price = 0.25, # times edf^2 / (N - edf), where AIC has 2: Ep sees most of it
  rows_per_term = 3, # with fewer, any columns can meet the rows
  most_terms = 100, # more are no longer few, and a ridge serves
  spare_terms = 8, # may fail to pay in a row, since columns can mask each other
  pairs_screened = 12000, # products in a step, which is all of them among 110 columns
  pair_finalists = 10, # of those, to be judged exactly

  # Screening. With many rows, a share of them tells sizes and starts apart.
  screening_divisor = 16,
  screening_rows = c(5000, 20000), # enough for the largest network; it begins at the second

  # Formulas. The constants of a search for starts are beside its code, in src/formula.
  range_starts = 20, # a range narrows the search, so a few starts serve
  finished_starts = 3, # a slow start may yet overtake the leader
  wide_range = 100, # a range over more than this factor is drawn on a logarithmic scale
  rescue_persistence = 0.5 # a rescue gives up sooner, since the model itself may be at fault
)

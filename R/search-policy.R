# Every constant of the search, with its reason. They are the same for all data. N is the number of
# rows, and a score is on the scale of the logarithm of a squared error, so 0.01 is 1% of one.

policy <- list(
  # Sizes. Beyond a few units, one more makes too little difference to be worth its cost.
  size_ladder = c(0:4, 6L, 8L, 11L, 16L, 22L, 32L),
  most_parameters = 400, # keeps an automatic search quick,
  always_tried = 2, # but the smallest networks are tried however wide the data
  patience = 2, # sizes in a row may fail to pay: a unit may be useless until another joins it
  least_sizes = 5, # so that the first network is among the sizes to beat
  least_gain = 0.01, # less is within the luck of the starts
  catching_up = 0.05, # a gain of one size over the last, while the linear model still leads
  parameters_per_row = 3, # under a decay, spare parameters do no harm and make smoother fits

  # A second layer. Its minima differ more than those of one, so a committee gains more from them.
  depth_ladder = list(4:3, c(8L, 4L), c(12L, 6L), c(16L, 8L), c(20L, 9L)),
  depth_need = 0.05, # the least by which one layer has beaten the linear model
  many_rows = 500, # with more, one network gains from it too, and its decay is not tuned on
  depth_iterations = 80L, # later ones mostly fit the noise

  # Monotone networks. Their signs restrain them, so a small one is needlessly stiff.
  least_monotone_size = 6,

  # Few rows. To leave out a run of a design is to extrapolate, so Ep says little.
  few_rows = c(40, 50), # where the rules for designs give way to the others
  surface_rows = 100, # with more, plain networks find a peak or a bent surface by themselves
  design_evidence_share = 0.9,
  design_margin = 8, # over N: a model whose evidence is fifty times lower is no rival
  design_interval_margin = 12, # but may yet be right, which an interval has to allow for
  design_temperature = 2, # a member's share goes as this root of its evidence, which is only rough
  bend_prior = 0.6, # times 1 / range: a Gaussian peak's second Taylor term is about that large
  probes_per_run = 3, # settings between the runs, at which minima are compared
  least_spare_df = 3, # a network that could meet every run must leave these to measure the noise
  surface_units = 4L, # enough to bend a surface in any direction; the decay stills the spare ones

  # Starts. There are more where they are cheap, in batches that the strategies share evenly.
  batch_of_starts = 6,
  batch_budget = 2e6, # operations of one iteration that buy a batch
  most_starts = 12, # under a decay, more seldom find a better minimum
  most_plain_starts = 30, # without one, many end in a poor minimum
  steepness = c(0.1, 4), # of a new unit: most start gentle, and a few steep
  output_spread = 0.03, # small output weights let the data, not the draw, shape the first steps
  link_spread = c(0.7, 3), # of a sum over the first layer, were all its units saturated
  units_offered = 4L, # a plain start keeps the best of this many times its units,
  plain_steepness = c(0.15, 2.5), # which the choice can do with a narrower range of
  peak_bend = 1.5, # how far up or down the tanh a peak may start,
  peak_gain = 0.5, # and how much of it one standard deviation of the surface spans
  fading_decays = c(3, 3, 0.1), # in turn: the lowest minimum may need large weights

  # Scouting. A pair is for one layer and for two. Even numbers keep two threads busy.
  scouts = c(4L, 6L), # show what a size is worth
  cheap_iteration = 5e5, # operations: below it, twice as many cost little beside R's own work,
  dear_iteration = 1.5e8, # and above this the minima are so alike
  dear_scouts = 2L, # that these serve
  roughness = c(10, 30), # times the tolerance: the rest of the way changes no prediction
  leaders = 8, # minima, whose gap is measured
  gap_per_batch = 0.03, # of the squared error, which pays for as many starts again at one size
  most_batches = 5,
  agreeing_rows = 2000, # with more, the minima are much alike, and there are no further starts

  # Descents.
  screening_iterations = 150L, # a slower start waits, and goes on only if it is chosen
  polishing_time = 0.25, # of `max_seconds`, even past it: the diagnostics need a minimum
  linear_iterations = 500L, # a limit meant for networks should not cut the linear solution short
  exact_share = 1e-12, # a residual of a millionth of the response's spread is an exact fit

  # Separation: a fitted mean sinks to 0, and with it the information in some direction or the loss.
  vanishing_mean = 1e-9,
  separated_condition = 1e4,
  vanishing_loss = 1e-6,

  # Scores. Ep alone favours large networks, whose overfitting it cannot see, and the evidence alone
  # favours small ones where the noise is low.
  evidence_share = 0.5,
  curve_price = 6, # over N: the best of some twenty curved models gains about that by chance
  loo_tie_share = 0.02, # "nearly the smallest Ep": up to 5% does as well, and 10% does worse

  # Rivals. Chance alone moves a score by about edf / N, so the margin closes as the data grow.
  rival_margin = 12, # with the edf, over N
  average_margin_per_edf = 2, # an average forgives a weak member, the more as each one overfits
  most_rivals = 10, # enough for a mean squared gap
  most_members = 32, # an average gains nothing from more
  probe_rows = 2000, # enough rows to compare two minima
  resolution = 50, # starts closer than this fraction of the error have found the same minimum
  leverage_cap = 0.99, # keeps one isolated row from deciding the members' shares
  committee_gap_share = 0.5, # averaging cancels part of the members' gap, unless rows are few
  weak_signal_share = 1.5, # more of that gap, times the deviance left, for a family's intervals

  # The decay of the chosen network.
  raise_rate = 30, # the evidence misses the variance between rivals, so their gap raises the decay
  least_raise = 1.5, # below it the decay goes on being tuned, which exact data need to converge

  # Noise that is learnt from the fit: a noise model, a theta, or Student's scale.
  noise_rounds = 2, # the first noise model comes from a fit that ignored it, so there is a second
  most_noise_rounds = 30, # a formula's are cheap, and go on until the weights move by less than
  settled_noise = 1e-4,
  most_searches = 4, # a search is run again if the noise that it assumed was off by more than
  noise_drift = 0.2, # this share of its variance
  settling_steps = c(network = 4, other = 100), # of fitting the model and the noise in turn
  faint_decay = 1e-8, # holds what the rows of a first fit leave free

  # Robust fits.
  trimmed_share = 0.6, # of the rows, for a start: the others may all be wild
  trimming_steps = 3, # bring a subset near its best
  agreement = 3, # standard deviations, within which a row agrees with that start
  far_leverage = 3, # times the mean: the usual mark of a row that lies far out
  gross_error = 10, # standard deviations, which even t on 3 degrees of freedom seldom reaches
  false_trust_alarm = 0.001, # on each side, that such a row of clean data seems wild
  least_trust = 1e-6, # keeps that row among the others, with no say

  # Refits on inner folds, which measure the error on new data.
  ample_rows = 50, # to an effective parameter: the virtual score is then within a per cent or two
  folds = 10, # lose little of the data,
  few_folds = 5, # but fewer serve where a fit is slow,
  slow_rows = 1000, # as it is beyond this many rows
  starts_per_fold = 3, # with two, the gap between starts is too rough to calibrate by
  refit_iterations = 100L, # a held-out error needs no polish
  refit_tolerance = 1e-2, # as rough as the scouts that they stand for
  stuck_ratio = 1.5, # a refit with an Ep this far above its fold's best would not have been kept

  # Wide data. A price is on the scale of -2 log of a likelihood, and over N it adds to a score.
  least_variance = 1e-14, # of the first component's: a smaller one is the rounding of X'X
  edf_share = 0.9, # of the rows, which a model may spend; the rest measure the noise
  ridge_grid = 10^seq(2, -10, by = -0.1), # first decays, over the first component's variance
  tuning_iterations = 30L, # settle a linear model's decay well enough to compare its basis
  component_ladder = c(2, 3, 5, 8, 12, 18, 27, 40), # each half as many again
  component_share = 0.75, # of the rows, so that every fold has as many
  evening = 0.5, # at 0 units hardly see the small components, and at 1 they fit their noise
  tapers = -0.5, # a linear model may also favour the large ones, with no sharp end
  trial_size = 2L, # the least that can bend both ways, which tells the bases apart
  basis_margin = 0.3, # more units seldom make up for a basis that is farther behind
  plain_columns = 0.5, # of the rows: with fewer, networks on all the columns compete
  crowding_price = 0.25, # times edf^2 / (N - edf), where AIC has 2: Ep sees most of it

  # The choice of columns.
  rows_per_term = 3, # with fewer, any columns can meet the rows
  most_terms = 100, # more are no longer few, and a ridge serves
  spare_terms = 8, # may fail to pay in a row, since columns can mask each other
  straight_steps = -1:2, # the numbers of columns that are tried, about the best:
  curved_steps = 0:1, # fewer for networks, which cost more
  least_novelty = 1e-8, # the share of a term that must lie outside the fit so far
  tame_deviations = 3, # a power or a product takes no value from farther out
  bend_price = 2, # for being one of about three ways to bend
  pairs_screened = 12000, # products in a step, which is all of them among 110 columns
  pair_finalists = 10, # of those, to be judged exactly
  lasso_penalties = 10^seq(0, -4, by = -0.1), # of the one at which the first column enters
  lasso_share = 0.8, # of the rows: with more columns it all but interpolates
  lasso_steps = 3, # for each column that may enter, since some leave again
  lasso_price = 2, # for its penalty, which was tuned to the errors that score it

  # Screening. With many rows, a share of them tells sizes and starts apart.
  screening_from = 20000,
  screening_divisor = 16,
  screening_rows = c(5000, 25000), # enough for the largest automatic network, and no more
  finalists = 2, # the best networks see all the rows, and so does the best of nearby sizes:
  finalist_steps = -1:2, # more rows may show that a unit is idle, or support another

  # Formulas. The constants of a search for starts are beside its code, in src/formula.
  range_starts = 20, # a range narrows the search, so a few starts serve
  trial_iterations = 100L, # enough to rank the starts
  finished_starts = 3, # a slow start may yet overtake the leader
  wide_range = 100, # a range over more than this factor is drawn on a logarithmic scale
  partial_starts = 64, # draws of the ranges, where guesses complete them
  most_twin_moves = 400, # changes of sign and of place: all of them for 27 parameters
  rescue = TRUE, # a start that leads nowhere, or to a plain misfit, gives way to a search,
  rescue_persistence = 0.5 # which gives up sooner, since that misfit is often the model's own
)

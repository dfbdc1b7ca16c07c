# How to switch off each heuristic of the installed levnet's search, as changes for with_changes().
source("tools/with-changes.R")
policy <- asNamespace("levnet")$policy

heuristics <- list(
  relevance = list(decay_strategies = edit(network$n_columns == 2, TRUE)),
  follow_leader = list(follow_leader = FALSE),
  separation_retry = list(search_linear = edit(utils::tail(grown$separated, 1), FALSE)),
  deviance_decay_floor = list(lowest_deviance_decay = 1e-12),

  evidence_in_score = list(evidence_share = 0),
  ep_in_score = list(evidence_share = 1),
  committee_share = list(average_evidence_share = policy$evidence_share),
  relevance_handicap = list(relevance_handicap = 0),
  smoothness_cost = list(smoothness_cost = 0),
  loo_ties = list(loo_tie_share = 0),

  any_margin = list(rival_margin = 1e9), # rival_rows() would turn Inf into NaN
  rival_margin = list(rival_margin = 0),
  most_rivals = list(most_rivals = Inf),
  most_members = list(most_members = Inf),
  margin_per_edf = list(average_margin_per_edf = 0),
  distinct_minima = list(resolution = Inf),

  typicality = list(typicality = 0),
  probes_beside_rows = list(probe_step = 0),
  nearer_probes = list(probe_reach = Inf),
  undisputed_kept = list(confirming_starts = Inf),
  confirming_starts = list(confirming_starts = 1),
  leader_of_both = list(is_undisputed = edit(alike[1], TRUE)),
  linear_kept = list(typical_row = edit(pool$size[rows[1]] == 0, FALSE)),
  raised_decay = list(raise_rate = 0),
  rough_raise = list(rough_raise_rate = policy$raise_rate),
  least_raise = list(least_raise = 1),

  patience = list(patience = 1),
  least_gain = list(least_gain = 0),
  least_sizes = list(least_sizes = 4),
  exact_stop = list(fits_exactly = edit(any(pool$rss <= exact_rss(problem), na.rm = TRUE), FALSE)),
  classes_catch_up = list(catching_up = Inf),
  shrunken_plane = list(search_linear = edit(has_many_classes(problem), FALSE)),
  most_parameters = list(most_parameters = Inf),
  always_tried = list(always_tried = 0),
  isolated_rows = list(batch_status = edit(problem$n_isolated, 0)),

  scouting = list(may_scout = edit(is_held(problem), FALSE)),
  roughness = list(roughness = c(1, 1)),
  unscouted_size = list(unscouted_size = -1L),
  scouting_patience = list(scouting_patience = policy$patience),
  cheap_scouts = list(cheap_iteration = 0),
  dear_scouts = list(dear_iteration = Inf),
  reinforcement = list(gap_per_batch = Inf),
  most_batches = list(most_batches = Inf),
  roomy_refits = list(roomy_rows = Inf),

  spare_parameters = list(parameters_per_row = 1),
  design_evidence = list(design_evidence_share = policy$evidence_share),
  plane_handicap = list(plane_handicap = 0),
  saturation = list(least_spare_df = -Inf),
  idle_decay = list(idle_decay = 0),
  unseen_bend = list(bend_prior = 1e-6),
  probes_between_runs = list(probe_part = edit(!is_design(problem), TRUE)),
  drifted_minimum = list(is_still_fit = edit(!is_design(problem), TRUE)),

  second_batch = list(most_starts = 6),
  more_plain_starts = list(most_plain_starts = 12),
  unit_selection = list(units_offered = 1L),
  fading_decays = list(fading_decays = 0),
  second_noise_round = list(noise_rounds = 1),

  screening = list(screening_from = Inf),
  scouted_decay = list(tuning_rows = Inf),
  depth_price = list(depth_price = 0),
  second_finalist = list(finalists = 1),
  nearby_finalists = list(finalist_steps = 0),

  formula_finishing = list(finished_starts = 1),
  logarithmic_ranges = list(wide_range = Inf),
  rescue_of_starts = list(rescue = FALSE)
)

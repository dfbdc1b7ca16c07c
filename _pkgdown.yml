destination: .build/site

template:
  bootstrap: 5

home:
  sidebar:
    structure: [license, citation, authors]

articles:
  - title: Jobs, from data to decision
    navbar: ~
    contents: [levnet, optimising, calibration, dependence, dynamic, kinetics]
  - title: How far to trust a fit
    navbar: ~
    contents: [overfitting, risk, choosing]

reference:
  - title: Fit a model
    contents:
      - levnet
      - levnls
      - committee
      - levnet_responses
      - levnls_list
      - differential
      - levnls-systems
      - levnet-families
      - levnet-censored
      - levnet-dependence
      - levnet-tables
      - na_impute
      - levnet_control
      - update.levmodel
  - title: Read it and draw it
    contents:
      - summary.levmodel
      - autoplot.levmodel
      - input_importance
      - variance_components
      - levmodel-accessors
      - levmodel-linear
      - levnet-tidiers
      - levnet-glossary
  - title: Check the model and the data
    contents:
      - lack_of_fit
      - suspect_rows
      - in_domain
      - levmodel-influence
      - check_rank
      - jacobian_matrix
  - title: Predict, with intervals
    contents:
      - predict.levmodel
      - confint.levmodel
      - profile.levmodel
      - measurement_interval
      - simulate.levmodel
  - title: Simulate and forecast a process
    contents: [levdyn, predict.levdyn, summary.levdyn, autoplot.levdyn]
  - title: Decide
    contents: [derived, inverse_predict, detection_limits, optimise_inputs, propagate]
  - title: Decide what to measure
    contents: [plan_runs, suggest_points, select_inputs]
  - title: Estimate the error on new data
    contents:
      - prediction_error
      - cross_validate
      - schemes
      - virtual_loo
      - risk_bound
      - autoplot-risk
  - title: Choose between models
    contents:
      - select_model
      - criteria
      - anova.levmodel
      - candidates
      - bias_variance
  - title: Take a fit elsewhere
    contents: [export_equation, levnet-adapters, levnet_caret]

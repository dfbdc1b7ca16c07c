#' Glossary
#'
#' The terms of this manual, with their French equivalents.
#'
#' * **Bias** (*biais*). How far a procedure's mean prediction is from the truth.
#' * **Calibrated interval** (*intervalle calibré*). One whose width and shape come from held-out
#'   errors.
#' * **Censored response** (*réponse censurée*). One that is known only to lie beyond a limit, or
#'   between two.
#' * **Committee** (*comité*). The average of several networks.
#' * **Condition number** (*conditionnement*). The Jacobian's largest singular value over its
#'   smallest.
#' * **Confidence interval** (*intervalle de confiance*). Where the true mean lies.
#' * **Cost** (*fonction de coût*). The sum of squares or the deviance, with any penalty.
#' * **Cross-validation** (*validation croisée*). Testing on each part a model fitted to the rest.
#' * **D-optimal plan** (*plan D-optimal*). The runs that determine a model's coefficients best.
#' * **Detection limit** (*limite de détection*). The least input that is told from a blank with a
#'   stated chance.
#' * **Direct term** (*terme direct*). A weight from an input straight to the output: `skip`.
#' * **Domain** (*domaine de validité*). The settings that lie among the training rows.
#' * **Early stopping** (*arrêt prématuré*). Ending training when held-out rows stop improving.
#' * **Effective parameters, edf** (*nombre effectif de paramètres*). The sum of the leverages.
#' * **Ep** (*score de leave-one-out virtuel*). The root mean square of the leave-one-out
#'   residuals.
#' * **Evidence** (*vraisemblance marginale*). The likelihood, averaged over the weights' prior.
#' * **Free run** (*simulation*). A dynamic model's outputs when it is fed its own past ones.
#' * **Held-out error** (*erreur hors échantillon*). A row's error by a fit that did not see it.
#' * **Hidden layer** (*couche cachée*). Units side by side. A second layer takes the first as its
#'   inputs.
#' * **Hidden unit** (*neurone caché*). The tanh of a weighted sum of the inputs.
#' * **Horizon** (*horizon de prédiction*). The steps from the last measured response to a
#'   prediction.
#' * **Jacobian, Z** (*matrice jacobienne*). The derivatives of the fitted values by the
#'   parameters.
#' * **Lack of fit** (*défaut d'ajustement*). Structure in the data that the model misses.
#' * **Lag** (*retard*). A variable's value some steps earlier.
#' * **Leverage, h** (*levier*). How much a fitted value follows its own measurement, from 0 to 1.
#' * **Minimum** (*minimum local*). Where one start ends.
#' * **Monotone** (*monotone*). Never falling, or never rising, as an input grows.
#' * **mu**. How even the leverages are; 1 if all are equal.
#' * **Ordinal response** (*réponse ordinale*). Classes in an order, such as grades.
#' * **Overfitting** (*surajustement, sur-apprentissage*). Fitting the noise.
#' * **Prediction interval** (*intervalle de prédiction*). Where a new measurement will lie.
#' * **Pure error** (*erreur pure*). The scatter among rows that have the same inputs.
#' * **Random effect** (*effet aléatoire*). An unknown amount that the rows of a group share.
#' * **Rank deficiency** (*déficience de rang*). Some parameters are not determined by the data.
#' * **Refit** (*réajustement*). A fresh fit without some rows, which are its inner fold.
#' * **Response surface** (*surface de réponse*). A polynomial of degree 2 in the inputs.
#' * **Risk** (*risque, erreur de généralisation*). The mean loss on new data.
#' * **Rival**. Another minimum that fits about as well.
#' * **Row** (*exemple*). One measurement, with its inputs.
#' * **Serial errors** (*erreurs autocorrélées*). Errors that are alike when close in time.
#' * **Setting** (*point expérimental*). One combination of the inputs' values.
#' * **Sobol's index** (*indice de Sobol*). An input's share of the variance of the prediction.
#' * **SVD** (*décomposition en valeurs singulières*). It gives the rank and the leverages.
#' * **Test rows** (*base de test*). Those held out to score the final model.
#' * **Training rows** (*base d'apprentissage*). Those that a model is fitted to.
#' * **Validation rows** (*base de validation*). Those held out to choose a model.
#' * **Variance** (*variance*). How much a procedure's prediction changes with the data.
#' * **Virtual leave-one-out** (*leave-one-out virtuel*). Each row's error without it, with no
#'   refit.
#' * **Weight decay** (*modération des poids*). A penalty on the squared weights.
#'
#' @encoding UTF-8
#' @name levnet-glossary
#' @aliases glossary
NULL

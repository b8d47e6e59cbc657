# Exponential smoothing: forecast::ets, and its shorthands ses, holt and hw.

# These options belong to forecast(), and the rest to the fit.
ets_simulation_options <- c("simulate", "bootstrap", "npaths")
ets_weights <- c("alpha", "beta", "gamma", "phi")

ets_fit_options <- function(fold) {
  r_names(fold$options[setdiff(names(fold$options), ets_simulation_options)])
}

# The same weights and initial states, run over other values.
ets_rerun <- function(fit, y, fold) {
  forecast::ets(y, model = fit, use.initial.values = TRUE, biasadj = isTRUE(fold$options$biasadj))
}

ets_apply <- function(fit, fold) {
  if (identical(fold$known, fold$train)) fit else ets_rerun(fit, fold$known, fold)
}

ets_forecast <- function(fit, fold) {
  intervals <- if (is.null(fold$level)) list(PI = FALSE) else list(level = fold$level)
  simulation <- fold$options[intersect(names(fold$options), ets_simulation_options)]
  arguments <- c(list(ets_apply(fit, fold), h = max(fold$steps)), intervals, simulation)
  result <- do.call(forecast::forecast, arguments)
  at_steps <- function(bounds) if (!is.null(bounds)) as.matrix(bounds)[fold$steps, , drop = FALSE]
  list(mean = as.numeric(result$mean)[fold$steps],
       lower = at_steps(result$lower), upper = at_steps(result$upper))
}

ets_describe <- function(fit) {
  list(method = as.character(fit), params = c(coef(fit), lambda = as.numeric(fit$lambda)),
       fitted = as.numeric(fitted(fit)), residuals = as.numeric(residuals(fit)),
       loglik = fit$loglik, aic = fit[["aic"]], aicc = fit$aicc, bic = fit$bic, sigma2 = fit$sigma2)
}

# The fit that has these coefficients. `letters` are the error, trend and season asked for.
ets_from_coefficients <- function(fold, params, letters) {
  y <- fold$train
  lambda <- if ("lambda" %in% names(params)) params[["lambda"]]
  par <- params[names(params) != "lambda"]
  seasons <- par[grepl("^s[0-9]", names(par))]
  kind <- function(letter, present) if (!present) "N" else if (letter == "M") "M" else "A"
  trend <- kind(letters[2], "b" %in% names(par))
  season <- kind(letters[3], length(seasons) > 0)
  error <- if (letters[1] != "Z") letters[1] else if ("M" %in% c(trend, season)) "M" else "A"
  damped <- trend != "N" && "phi" %in% names(par) && !isFALSE(fold$options$damped)
  if (season != "N") seasons <- c(seasons, frequency(y) * (season == "M") - sum(seasons))

  model <- list(par = par, components = c(error, trend, season, damped), m = frequency(y),
                initstate = c(par[intersect(c("l", "b"), names(par))], seasons), lambda = lambda)
  fit <- ets_rerun(structure(model, class = "ets"), y, fold)

  # A rerun counts parameters differently from a fit. Count them as the fit did.
  n <- length(y)
  k <- length(par) - sum(ets_weights %in% names(fold$options)) + 1
  fit$sigma2 <- sum(residuals(fit)^2, na.rm = TRUE) / (n - length(par))
  fit$aic <- -2 * fit$loglik + 2 * k
  fit$aicc <- fit$aic + 2 * k * (k + 1) / (n - k - 1)
  fit$bic <- -2 * fit$loglik + log(n) * k
  if (!is.null(lambda)) {
    on_scale <- forecast::BoxCox(y, lambda) - residuals(fit)
    fit$fitted <- forecast::InvBoxCox(on_scale, lambda, isTRUE(fold$options$biasadj), fit$sigma2)
  }
  fit
}

# Classical smoothing takes its initial states from the data, so only its weights are loaded.
ets_from_weights <- function(fold, params, letters) {
  weight <- function(name) if (name %in% names(params)) params[[name]] else FALSE
  forecast:::HoltWintersZZ(
    fold$train, alpha = weight("alpha"), beta = weight("beta"), gamma = weight("gamma"),
    phi = weight("phi"), exponential = letters[2] == "M",
    seasonal = if (letters[3] == "M") "multiplicative" else "additive",
    lambda = if ("lambda" %in% names(params)) params[["lambda"]],
    biasadj = isTRUE(fold$options$biasadj)
  )
}

ets_family <- function(fit, letters_of) {
  load <- function(fold, params) {
    is_classical <- tryCatch(is.null(suppressWarnings(fit(fold))$loglik), error = function(e) FALSE)
    restore <- if (is_classical) ets_from_weights else ets_from_coefficients
    restore(fold, params, letters_of(fold$options))
  }
  list(fit = fit, forecast = ets_forecast, describe = ets_describe, apply = ets_apply, load = load)
}

families$ets <- ets_family(
  fit = function(fold) {
    y <- fold$train
    do.call(forecast::ets, c(list(quote(y)), ets_fit_options(fold)))
  },
  letters_of = function(options) strsplit(c(options[["model"]], "ZZZ")[1], "")[[1]]
)

# A shorthand fits and forecasts in one call. Only its model is kept, so the random numbers that its
# own forecast draws are put back: the intervals then equal those of one plain call after set.seed.
ets_shorthand <- function(shorthand) {
  ets_family(
    fit = function(fold) {
      y <- fold$train
      stream <- get(".Random.seed", envir = globalenv())
      on.exit(assign(".Random.seed", stream, envir = globalenv()))
      do.call(shorthand, c(list(quote(y), h = 1, PI = FALSE), ets_fit_options(fold)))$model
    },
    letters_of = function(options) {
      c("Z", if (isTRUE(options$exponential)) "M" else "A",
        if (identical(options$seasonal, "multiplicative")) "M" else "A")
    }
  )
}

families$ses <- ets_shorthand(forecast::ses)
families$holt <- ets_shorthand(forecast::holt)
families$hw <- ets_shorthand(forecast::hw)

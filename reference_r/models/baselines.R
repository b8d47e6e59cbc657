# The five baselines. With frozen parameters a walk starts again from the origin, but keeps its
# drift and its variances; a mean or a line stays as it was fitted.

# Without a level R's default applies, which the bias adjustment reads.
baseline_call <- function(forecaster, y, fold, ...) {
  arguments <- c(list(quote(y), h = max(fold$steps), ...), r_names(fold$options))
  arguments$level <- fold$level
  do.call(forecaster, arguments)
}

baseline_steps <- function(result, rows) {
  list(
    mean = as.numeric(result$mean)[rows],
    lower = as.matrix(result$lower)[rows, , drop = FALSE],
    upper = as.matrix(result$upper)[rows, , drop = FALSE]
  )
}

# A fit whose parameters were given still holds the fitted values of the estimated ones.
as_given <- function(fit) structure(fit, given = TRUE)
is_given <- function(fit) isTRUE(attr(fit, "given"))

baseline_description <- function(fit, params, sigma2) {
  about <- list(method = fit$method, params = c(params, lambda = as.numeric(fit$lambda)))
  if (is_given(fit)) return(about)
  # With biasadj, one missing residual leaves R without any fitted value.
  if (!all(is.na(fitted(fit)))) about$fitted <- fitted(fit)
  c(about, list(residuals = residuals(fit), sigma2 = sigma2))
}

walk_family <- function(forecaster, ...) {
  fit_walk <- function(fold) baseline_call(forecaster, fold$train, fold, ...)
  list(
    fit = fit_walk,
    load = function(fold, params) {
      fit <- fit_walk(fold)
      if (fit$model$par$includedrift) fit$model$par$drift <- params[["drift"]]
      as_given(fit)
    },
    forecast = function(fit, fold) {
      if (is_given(fit) || !identical(fold$known, fold$train)) {
        model <- fit$model
        latest <- match.fun(forecaster)(fold$known, h = 1, lambda = model$lambda)
        model$future <- latest$model$future
        fold$options$lambda_ <- model$lambda
        fit <- baseline_call("forecast", model, fold)
      }
      baseline_steps(fit, fold$steps)
    },
    describe = function(fit) {
      drift <- if (fit$model$par$includedrift) c(drift = fit$model$par$drift)
      baseline_description(fit, drift, fit$model$sigma2)
    }
  )
}

families$naive <- walk_family("naive")
families$snaive <- walk_family("snaive")
families$drift <- walk_family("rwf", drift = TRUE)

families$mean <- list(
  fit = function(fold) {
    if (identical(fold$options$lambda_, "auto")) {  # meanf() cannot undo an "auto" itself
      fold$options$lambda_ <- attr(BoxCox(fold$train, "auto"), "lambda")
    }
    baseline_call("meanf", fold$train, fold)
  },
  # The data is moved until it has the given mean. Its spread stays.
  load = function(fold, params) {
    lambda <- fold$options$lambda_
    y <- if (is.null(lambda)) fold$train else BoxCox(fold$train, lambda)
    y <- y - mean(y, na.rm = TRUE) + params[["mean"]]
    as_given(baseline_call("meanf", if (is.null(lambda)) y else InvBoxCox(y, lambda), fold))
  },
  forecast = function(fit, fold) baseline_steps(fit, fold$steps),
  describe = function(fit) {
    sigma <- c(fit$model[["sigma"]], fit$model[["sd"]])  # forecast 9 and forecast 8
    baseline_description(fit, c(mean = fit$model[["mu"]]), sigma^2)
  }
)

families$linear_trend <- list(
  fit = function(fold) {
    y <- fold$train
    tslm(y ~ trend, lambda = fold$options$lambda_, biasadj = isTRUE(fold$options$biasadj))
  },
  load = function(fold, params) {
    fit <- families$linear_trend$fit(fold)
    fit$coefficients[] <- params[names(fit$coefficients)]
    as_given(fit)
  },
  forecast = function(fit, fold) {
    times <- data.frame(trend = length(fold$known) + fold$steps)
    fold$options$lambda_ <- fit$lambda
    baseline_steps(baseline_call("forecast", fit, fold, newdata = times), seq_along(fold$steps))
  },
  describe = function(fit) {
    params <- coef(fit)
    params[is.na(params)] <- 0  # lm leaves out the slope of a single point
    baseline_description(fit, params, sum(residuals(fit)^2, na.rm = TRUE) / fit$df.residual)
  }
)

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

baseline_description <- function(result, params, sigma2) {
  list(
    method = result$method, params = c(params, lambda = as.numeric(result$lambda)),
    fitted = fitted(result), residuals = residuals(result), sigma2 = sigma2
  )
}

walk_family <- function(forecaster, ...) {
  list(
    fit = function(fold) baseline_call(forecaster, fold$train, fold, ...),
    forecast = function(fit, fold) {
      if (!identical(fold$known, fold$train)) {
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
  fit = function(fold) baseline_call("meanf", fold$train, fold),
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

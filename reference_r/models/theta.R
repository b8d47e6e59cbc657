# The Theta method. thetaf(y, h) is forecast(theta_model(y), h), which needs forecast 9.

theta_indices <- function(fit) {
  # The model keeps the last cycle. This is the first.
  last <- as.numeric(fit$seas_component)
  last[(seq_along(last) - 1 - length(fit$y)) %% length(last) + 1]
}

# The same indices, drift, weight and initial level, run over other data.
theta_rerun <- function(fit, y, indices = theta_indices(fit)) {
  force(indices)
  season <- rep_len(if (length(indices)) indices else 1, length(y) + length(indices))
  past <- seq_along(y)
  scaled <- if (is.null(fit$lambda)) y else BoxCox(y, fit$lambda)
  fit$ses_model <- ets(scaled / season[past], model = fit$ses_model, use.initial.values = TRUE)
  fit$y <- y
  fit$sigma2 <- fit$ses_model$sigma2
  if (length(indices)) fit$seas_component <- season[-past]
  fit$fitted <- fitted(fit$ses_model) * season[past]
  if (!is.null(fit$lambda)) {
    spread <- var(residuals(fit$ses_model))
    fit$fitted <- InvBoxCox(fit$fitted, fit$lambda, attr(fit$lambda, "biasadj"), spread)
  }
  fit
}

families$theta <- list(
  fit = function(fold) {
    y <- fold$train
    do.call(forecast::theta_model, c(list(quote(y)), r_names(fold$options)))
  },
  forecast = function(fit, fold) {
    if (!identical(fold$known, fold$train)) fit <- theta_rerun(fit, fold$known)
    level <- if (is.null(fold$level)) 95 else fold$level
    baseline_steps(forecast(fit, h = max(fold$steps), level = level), fold$steps)
  },
  describe = function(fit) {
    indices <- theta_indices(fit)
    names(indices) <- sprintf("season%d", seq_along(indices))
    own <- c(alpha = unname(fit$alpha), l = coef(fit$ses_model)[["l"]], drift = unname(fit$drift))
    list(
      method = "Theta", params = c(own, indices, lambda = as.numeric(fit$lambda)),
      fitted = fit$fitted, residuals = residuals(fit$ses_model), sigma2 = fit$sigma2
    )
  },
  apply = function(fit, fold) theta_rerun(fit, fold$known),
  load = function(fold, params) {
    # Any fitted model serves as the shell: each of its estimates is replaced.
    fit <- forecast::theta_model(ts(sin(1:20)))
    fit$ses_model$par[c("alpha", "l")] <- params[c("alpha", "l")]
    fit$ses_model$initstate[1] <- fit$ses_model$states[1, 1] <- params[["l"]]
    fit$alpha <- params[["alpha"]]
    fit$drift <- params[["drift"]]
    if ("lambda" %in% names(params)) {
      fit$lambda <- structure(params[["lambda"]], biasadj = isTRUE(fold$options$biasadj))
    }
    fit <- theta_rerun(fit, fold$train, unname(params[startsWith(names(params), "season")]))
    # A rerun spends a degree of freedom more than the fit that these parameters came from.
    errors <- residuals(fit$ses_model)
    fit$sigma2 <- sum(errors^2, na.rm = TRUE) / (sum(!is.na(errors)) - 2)
    fit
  }
)

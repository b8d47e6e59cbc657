# The reference: R's own forecasts and scores, from the raw series.
# Load it with source("driver.R", chdir = TRUE), or use run.R from a terminal.
#
# A series is list(values, period) and may have xreg, a matrix with a row for each value.
# A model is list(family, options, seed). Positions count from 1.

suppressPackageStartupMessages(library(forecast))

REFERENCE_FOLDER <- getwd()
families <- list()

source("windows.R")
source("metrics.R")
source("significance.R")
source("models/baselines.R")

# Families ----------------------------------------------------------------------------------------

# A family is a list of functions:
#   fit(fold)            estimates on fold$train
#   forecast(fit, fold)  gives list(mean, lower, upper) for fold$steps, from the end of fold$known
#   describe(fit)        gives list(method, params), and what R has of fitted, residuals, loglik,
#                        aic, aicc, bic and sigma2
#   load(fold, params)   optional: a fit that has these parameters
#   apply(fit, fold)     optional: the fit run over fold$known, with nothing estimated

# A file is read only when it is needed, so that an answer depends on no other model's file.
load_family <- function(name) {
  file <- paste0(if (name %in% c("ses", "holt", "hw")) "ets" else name, ".R")
  if (is.null(families[[name]])) source(file.path(REFERENCE_FOLDER, "models", file))
  families[[name]]
}

# Python's max_p and lambda_ are R's max.p and lambda.
r_names <- function(options) {
  names(options) <- chartr("_", ".", sub("_$", "", names(options)))
  options
}

# Folds -------------------------------------------------------------------------------------------

part_of <- function(series, from, to) {
  ts(series$values[from:to], start = c(1, from), frequency = series$period)
}

# Rows past the end of the data are NA.
regressors_of <- function(series, from, to) {
  xreg <- series[["xreg"]]
  if (is.null(xreg)) return(NULL)
  rows <- xreg[ifelse(from:to <= nrow(xreg), from:to, NA_integer_), , drop = FALSE]
  colnames(rows) <- series$xreg_names
  rows
}

# All that a model may see at one origin. `setting` holds what is the same at every origin.
fold_at <- function(series, from, train_end, origin, setting) {
  c(setting, list(
    train = part_of(series, from, train_end),
    known = part_of(series, from, origin),
    history = part_of(series, 1, origin),
    train_xreg = regressors_of(series, from, train_end),
    known_xreg = regressors_of(series, from, origin),
    future_xreg = regressors_of(series, origin + 1, origin + max(setting$steps))
  ))
}

start_model <- function(model, steps, level) {
  set.seed(model$seed)
  list(options = model$options, seed = model$seed, steps = steps, level = level, memo = new.env())
}

# A model's refusal is an answer. A missing package is not.
attempt <- function(expression) {
  tryCatch(suppressWarnings(expression), error = function(error) {
    if (inherits(error, "packageNotFoundError")) stop(error)
    error
  })
}

has_failed <- function(outcome) inherits(outcome, "error")

# A row a step: the forecast, then a lower and an upper bound for each level. NA where R has none.
forecast_table <- function(result, fold) {
  table <- matrix(NA_real_, length(fold$steps), 1 + 2 * length(fold$level))
  if (has_failed(result)) return(table)
  table[, 1] <- ifelse(is.finite(result$mean), result$mean, NA)
  if (length(fold$level) && !is.null(result$lower)) {
    table[, 2 * seq_along(fold$level)] <- result$lower
    table[, 2 * seq_along(fold$level) + 1] <- result$upper
  }
  table
}

# One fit, and a forecast from each of the `count` origins that it serves.
fit_and_forecast <- function(family, fold_number, count) {
  fit <- attempt(family$fit(fold_number(1)))
  errors <- character()
  tables <- lapply(seq_len(count), function(number) {
    fold <- fold_number(number)
    result <- if (has_failed(fit)) fit else attempt(family$forecast(fit, fold))
    if (has_failed(result)) errors <<- c(errors, conditionMessage(result))
    forecast_table(result, fold)
  })
  forecasts <- do.call(rbind, tables)
  if (all(is.na(forecasts[, 1]))) {
    return(list(forecasts = forecasts, about = list(error = c(errors, "no finite forecast")[1])))
  }
  list(forecasts = forecasts, about = as_plain_vectors(family$describe(fit)))
}

as_plain_vectors <- function(about) {
  params <- about[["params"]]
  statistics <- Filter(length, about[setdiff(names(about), c("method", "params"))])
  c(
    list(method = about$method, param_names = as.character(names(params))),
    lapply(c(list(params = params), statistics), as.numeric)
  )
}

# Entry points ------------------------------------------------------------------------------------

# One model over one series' origins: `fits` describes each fit, and `forecasts` runs alongside
# the rows of scored_rows().
backtest_series <- function(series, model, split, level = NULL) {
  family <- load_family(model$family)
  plan <- plan_origins(series, split)
  setting <- start_model(model, split$steps, level)
  runs <- lapply(base::split(seq_along(plan$origin), plan$fit), function(served) {
    first <- served[1]
    fold_number <- function(number) {
      origin <- plan$origin[served[number]]
      fold_at(series, plan$train_start[first], plan$train_end[first], origin, setting)
    }
    run <- fit_and_forecast(family, fold_number, length(served))
    kept <- intersect(names(run$about), c("method", "param_names", "params", "error"))
    list(forecasts = run$forecasts, about = run$about[kept])
  })
  forecasts <- do.call(rbind, lapply(runs, `[[`, "forecasts"))
  list(
    fits = unname(lapply(runs, `[[`, "about")),
    forecasts = forecasts[has_target(plan, series, split), , drop = FALSE]
  )
}

backtest_each <- function(all_series, model, split, level = NULL) {
  lapply(all_series, backtest_series, model, split, level)
}

# The data as R holds it, and where R cuts it.
cut_each <- function(all_series, split = NULL) {
  lapply(all_series, function(series) {
    y <- part_of(series, 1, length(series$values))
    data <- list(values = as.numeric(y), period = frequency(y))
    if (is.null(split)) return(data)
    plan <- plan_origins(series, split)
    c(data, list(origins = plan, fits = fits_of(plan), rows = scored_rows(plan, series, split)))
  })
}

# One model on a whole series. With regressors, series$xreg also has the rows to forecast.
# The parameters are estimated on `series`, or on `trained_on`, or are the `params` given.
fit_series <- function(series, model, steps, level = NULL, trained_on = NULL, params = NULL) {
  family <- load_family(model$family)
  if (!is.null(params) && is.null(family$load)) {
    stop("R cannot be given the parameters of this model.", call. = FALSE)
  }
  if (!is.null(params[["lambda"]])) model$options$lambda_ <- params$lambda
  setting <- start_model(model, steps, level)
  whole <- function(series) {
    n <- length(series$values)
    fold_at(series, 1, n, n, setting)
  }
  fold <- whole(series)
  training <- if (is.null(trained_on)) fold else whole(trained_on)
  fold[c("train", "train_xreg")] <- training[c("train", "train_xreg")]
  route <- list(
    fit = function(fold) {
      if (is.null(params)) return(family$fit(training))
      family$load(training, vapply(params, as.numeric, 0))
    },
    forecast = family$forecast,
    describe = function(fit) {
      if (is.null(trained_on)) family$describe(fit) else describe_applied(family, fit, fold)
    }
  )
  run <- fit_and_forecast(route, function(number) fold, 1)
  list(fits = list(run$about), forecasts = run$forecasts)
}

# The old fit's parameters, and where the family can give them, the new data's fitted values.
describe_applied <- function(family, fit, fold) {
  about <- family$describe(fit)[c("method", "params")]
  if (is.null(family$apply)) return(about)
  c(about, family$describe(family$apply(fit, fold))[c("fitted", "residuals")])
}

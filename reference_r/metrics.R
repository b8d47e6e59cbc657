# Scores. ME, RMSE, MAE, MPE, MAPE, ACF1 and Theil's U come from forecast::accuracy().
# The others are this project's own statements of their published definitions:
#   MASE, RMSSE, RelMAE, sMAPE   Hyndman and Koehler (2006), each fold scaled by its own window
#   R2_oos                       Campbell and Thompson (2008)
#   winkler                      Winkler (1972)
# A score that is undefined is NA.

TIE_TOLERANCE <- 1e-12

# 1 for up, -1 for down, and 0 for a change no larger than rounding.
movement <- function(new, old) {
  ifelse(abs(new - old) <= TIE_TOLERANCE * pmax(abs(new), abs(old)), 0, sign(new - old))
}

ratio <- function(above, below) if (isTRUE(below > 0)) above / below else NA_real_

# When values differ by little more than rounding, rounding decides what their variance is.
hardly_varies <- function(x) {
  x <- x[!is.na(x)]
  length(x) > 1 && sd(x) > 0 && sd(x) < 1e-6 * max(abs(x))
}

# Rows --------------------------------------------------------------------------------------------

# What each fold knew: the last value observed, and the size of changes at the seasonal lag.
fold_facts <- function(series, origin, train_start, train_end) {
  y <- series$values
  while (origin > 0 && is.na(y[origin])) origin <- origin - 1
  train <- y[seq_len(max(train_end - train_start + 1, 0)) + train_start - 1]
  changes <- diff(train, lag = series$period)
  c(
    if (origin > 0) y[origin] else NA,
    mean(abs(changes), na.rm = TRUE),
    mean(changes^2, na.rm = TRUE)
  )
}

# `folds` has series, origin (0 if unknown), train_start and train_end. `rows` has fold, h and
# target. A path runs through successive origins at one step, or through a lone origin's steps.
rows_with_facts <- function(all_series, folds, rows) {
  facts <- mapply(
    fold_facts, all_series[folds$series], folds$origin, folds$train_start, folds$train_end
  )
  series <- folds$series[rows$fold]
  values <- lapply(all_series, `[[`, "values")
  many_origins <- tabulate(folds$series)[series] > 1
  list(
    series = series, fold = rows$fold, h = rows$h, target = rows$target,
    path = series * (max(rows$h) + 1) + ifelse(many_origins, rows$h, 0),
    actual = unlist(values)[c(0, cumsum(lengths(values)))[series] + rows$target],
    origin_value = facts[1, rows$fold],
    scale = facts[2, rows$fold],
    squared_scale = facts[3, rows$fold]
  )
}

# Models are scored on the targets that all of them forecast. One that gave nothing in a whole
# group (a series, or the backtest) is left out of that rule there.
common_rows <- function(rows, forecasts, group) {
  common <- !is.na(rows$actual)
  for (table in forecasts) {
    given <- !is.na(table[, 1])
    common <- common & (given | !(group %in% group[given]))
  }
  common
}

# Each path in order, with an NA between two paths, so that no pair of rows spans both.
along_paths <- function(values, path) {
  unlist(lapply(split(values, path), c, NA), use.names = FALSE)
}

# Metrics -----------------------------------------------------------------------------------------

accuracy_scores <- function(actual, forecast) {
  scores <- suppressWarnings(accuracy(ts(forecast), ts(actual)))[1, ]
  names(scores)[names(scores) == "Theil's U"] <- "Theil_U"
  if (any(head(actual, -1) == 0 & actual[-1] != 0, na.rm = TRUE)) scores["Theil_U"] <- NA
  if (is.infinite(scores["Theil_U"])) scores["Theil_U"] <- NA
  scores
}

path_scores <- function(actual, forecast) {
  turns <- movement(forecast[-1], head(forecast, -1)) == movement(actual[-1], head(actual, -1))
  c(accuracy_scores(actual, forecast), path_direction = mean(turns, na.rm = TRUE))
}

# As in accuracy(), 0/0 is dropped. A fold that has no scale leaves the score undefined.
scaled_mean <- function(size, scale) if (anyNA(scale)) NA else mean(size / scale, na.rm = TRUE)

own_scores <- function(rows, forecast) {
  actual <- rows$actual
  error <- actual - forecast
  naive_error <- actual - rows$origin_value
  c(
    sMAPE = mean(200 * abs(error) / (abs(actual) + abs(forecast)), na.rm = TRUE),
    MAE_over_sd = ratio(mean(abs(error)), sqrt(mean((actual - mean(actual))^2))),
    MASE = scaled_mean(abs(error), rows$scale),
    RMSSE = sqrt(scaled_mean(error^2, rows$squared_scale)),
    RelMAE = ratio(mean(abs(error)), mean(abs(naive_error))),
    R2_oos = 1 - ratio(sum(error^2), sum(naive_error^2)),
    direction = mean(movement(forecast, rows$origin_value) == movement(actual, rows$origin_value))
  )
}

interval_scores <- function(actual, table, level) {
  unlist(lapply(seq_along(level), function(i) {
    lower <- table[, 2 * i]
    upper <- table[, 2 * i + 1]
    alpha <- 1 - level[i] / 100
    outside <- pmax(lower - actual, 0) + pmax(actual - upper, 0)
    scores <- c(mean(outside == 0), mean(upper - lower + 2 / alpha * outside))
    setNames(scores, sprintf(c("coverage%g", "winkler%g"), level[i]))
  }))
}

# Every score of one model on some rows, and the names of those that rounding decides.
score_rows <- function(rows, table, scored, level) {
  scored <- scored & !is.na(table[, 1])
  actual <- ifelse(scored, rows$actual, NA_real_)
  forecast <- ifelse(scored, table[, 1], NA_real_)
  scores <- c(
    path_scores(along_paths(actual, rows$path), along_paths(forecast, rows$path)),
    own_scores(lapply(rows, `[`, scored), forecast[scored]),
    interval_scores(actual[scored], table[scored, , drop = FALSE], level),
    n = sum(scored)
  )
  unsettled <- c(ACF1 = hardly_varies(actual - forecast), MAE_over_sd = hardly_varies(actual))
  list(scores = as.list(scores), unsettled = as.list(names(which(unsettled))))
}

# Entry points ------------------------------------------------------------------------------------

# `forecasts` has a table for each model, alongside the rows: the forecast, then the bounds.
# The result is indexed by model, then by each of `by` ("all", "h", "series"), then by group.
score_forecasts <- function(all_series, folds, rows, forecasts, level = NULL, by = "all") {
  rows <- rows_with_facts(all_series, folds, rows)
  rows$all <- rep(1, length(rows$h))
  overall <- common_rows(rows, forecasts, rows$all)
  within_series <- common_rows(rows, forecasts, rows$series)
  lapply(forecasts, function(table) {
    result <- sapply(by, simplify = FALSE, function(key) {
      scored <- if (key == "series") within_series else overall
      lapply(unname(split(seq_along(scored), rows[[key]])), function(group) {
        score_rows(lapply(rows, `[`, group), table[group, , drop = FALSE], scored[group], level)
      })
    })
    if ("all" %in% by) result$tests <- tests_against_naive(rows, table[, 1], overall)
    result
  })
}

# accuracy() of fitted values on their own training data.
score_fitted <- function(series, fitted) {
  n <- length(fitted)
  fold <- list(series = 1, origin = 0, train_start = 1, train_end = n)
  rows <- list(fold = rep(1, n), h = rep(0, n), target = seq_len(n))
  score_forecasts(list(series), fold, rows, list(matrix(fitted)))[[1]]$all[[1]]
}

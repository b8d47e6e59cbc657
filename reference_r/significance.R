# Tests of a model against the naive forecast. Diebold-Mariano is forecast::dm.test().
# Pesaran-Timmermann is this project's own statement of Pesaran and Timmermann (1992).

diebold_mariano <- function(errors_1, errors_2, ...) {
  test <- dm.test(errors_1, errors_2, ...)
  list(
    statistic = unname(test$statistic), pvalue = unname(test$p.value), h = test$parameter[[1]]
  )
}

# Autocorrelations at lags 1 to h - 1. A missing value keeps its place and adds nothing.
autocorrelations <- function(x, h) {
  centred <- ifelse(is.na(x), 0, x - mean(x, na.rm = TRUE))
  acf(centred, lag.max = h - 1, demean = FALSE, plot = FALSE)$acf[-1]
}

# Changes that span h periods overlap. The variance then grows by Bartlett's (1946) factor.
pesaran_timmermann <- function(actual_changes, forecast_changes, h = 1) {
  missing <- is.na(actual_changes) | is.na(forecast_changes)
  rose <- ifelse(missing, NA, actual_changes > 0)
  said <- ifelse(missing, NA, forecast_changes > 0)
  n <- sum(!missing)
  p_y <- mean(rose, na.rm = TRUE)
  p_x <- mean(said, na.rm = TRUE)
  if (n == 0 || p_y %in% 0:1 || p_x %in% 0:1) stop("Both must sometimes rise and sometimes not")
  hits <- mean(rose == said, na.rm = TRUE)
  expected <- p_y * p_x + (1 - p_y) * (1 - p_x)
  variance_of_hits <- expected * (1 - expected) / n
  variance_of_expected <- (2 * p_y - 1)^2 * p_x * (1 - p_x) / n +
    (2 * p_x - 1)^2 * p_y * (1 - p_y) / n + 4 * p_y * p_x * (1 - p_y) * (1 - p_x) / n^2
  overlap <- max(1, 1 + 2 * sum(autocorrelations(rose, h) * autocorrelations(said, h)))
  statistic <- (hits - expected) / sqrt((variance_of_hits - variance_of_expected) * overlap)
  list(statistic = statistic, pvalue = pnorm(statistic, lower.tail = FALSE), h = h)
}

# How many successive origins share some of their future.
overlap_of <- function(rows) {
  origins <- sort(unique(rows$target - rows$h))
  if (length(origins) < 2) 1 else max(1, ceiling(max(rows$h) / min(diff(origins))))
}

# Squared errors, averaged over each origin's steps; among many series, over each series.
# NULL where dm.test() cannot be the judge: it takes no gaps, and needs more than rounding.
dm_against_naive <- function(rows, forecast) {
  many <- length(unique(rows$series)) > 1
  loss <- (rows$actual - forecast)^2 - (rows$actual - rows$origin_value)^2
  loss <- as.numeric(tapply(loss, if (many) rows$series else rows$fold, mean, na.rm = TRUE))
  present <- which(!is.na(loss))
  if ((!many && any(diff(present) > 1)) || hardly_varies(loss)) return(NULL)
  loss <- loss[present]
  h <- if (many) 1 else overlap_of(rows)
  if (h == length(loss)) return(NULL)  # over all lags, the variance is 0 but for rounding
  # dm.test() wants two errors. With power 1, these two have exactly that difference in loss.
  attempt(diebold_mariano(pmax(loss, 0), pmax(-loss, 0), h = h, power = 1))
}

# On one series, at the smallest step.
pt_against_naive <- function(rows, forecast) {
  if (length(unique(rows$series)) > 1) return(NULL)
  first <- rows$h == min(rows$h)
  rows <- lapply(rows, `[`, first)
  happened <- movement(rows$actual, rows$origin_value)
  predicted <- movement(forecast[first], rows$origin_value)
  attempt(pesaran_timmermann(happened, predicted, overlap_of(rows)))
}

tests_against_naive <- function(rows, forecast, scored) {
  if (any(rows$h == 0) || length(unique(rows$fold)) < 2) return(NULL)
  forecast[!scored] <- NA
  tests <- list(DM = dm_against_naive(rows, forecast), PT = pt_against_naive(rows, forecast))
  lapply(Filter(Negate(is.null), tests), function(test) {
    if (has_failed(test)) list(statistic = NA_real_, pvalue = NA_real_) else test
  })
}

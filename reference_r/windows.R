# Where a backtest cuts a series.
#
# A split is a list of `steps` and any of window, folds, step, gap, holdout, refit and tail.
# A first origin is a date, and so a position in each series: it comes as series$first_origin.

option <- function(split, name, default = NULL) {
  if (is.null(split[[name]])) default else split[[name]]
}

# The holdout is out of reach, for training and as targets.
usable_length <- function(series, split) length(series$values) - option(split, "holdout", 0)

# An origin is the last observation that a forecast may use.
choose_origins <- function(series, split) {
  n <- usable_length(series, split)
  spacing <- option(split, "step", 1)
  gap <- option(split, "gap", 0)
  last <- n - min(split$steps)  # the smallest step must have an actual
  if (!is.null(split[["tail"]])) {
    first <- (n - split$tail + 1) - min(split$steps)  # its first target opens the tail
  } else if (!is.null(split[["folds"]])) {
    last <- n - max(split$steps)  # here every step must have one
    first <- last - spacing * (split$folds - 1)
  } else if (!is.null(series$first_origin)) {
    first <- series$first_origin
  } else {
    first <- option(split, "window", max(floor(n / 2), 1)) + gap
  }
  has_room <- first - gap >= option(split, "window", 1) && first <= last
  if (has_room) seq(first, last, by = spacing) else numeric()
}

# For each origin: its own training window, and the number of the fit whose parameters it uses.
plan_origins <- function(series, split) {
  origin <- choose_origins(series, split)
  train_end <- origin - option(split, "gap", 0)
  refit <- option(split, "refit", TRUE)
  origins_per_fit <- if (isFALSE(refit)) Inf else as.numeric(refit)
  list(
    origin = origin,
    train_start = train_end - option(split, "window", train_end) + 1,
    train_end = train_end,
    fit = floor((seq_along(origin) - 1) / origins_per_fit) + 1
  )
}

# For each origin, and within it each step: whether the target lies inside the usable data.
has_target <- function(plan, series, split) {
  as.vector(outer(split$steps, plan$origin, "+")) <= usable_length(series, split)
}

# A row for each forecast that has a target. `fold` numbers its origin.
scored_rows <- function(plan, series, split) {
  inside <- has_target(plan, series, split)
  fold <- rep(seq_along(plan$origin), each = length(split$steps))[inside]
  h <- rep(split$steps, length(plan$origin))[inside]
  origin <- plan$origin[fold]
  list(fold = fold, origin = origin, h = h, target = origin + h, actual = series$values[origin + h])
}

# A row for each fit: the first and last origin that it serves, and its training window.
fits_of <- function(plan) {
  first <- !duplicated(plan$fit)
  list(
    origin = plan$origin[first],
    last_origin = plan$origin[!duplicated(plan$fit, fromLast = TRUE)],
    train_start = plan$train_start[first],
    train_end = plan$train_end[first]
  )
}

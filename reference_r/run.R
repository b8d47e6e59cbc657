# A backtest in R alone, with no Python:
#
#   Rscript run.R FILE.csv FAMILY [OPTION=VALUE ...] [--SETTING VALUE ...]
#   Rscript run.R sales.csv ets model=AAN damped=TRUE --period 12 --steps 4 --window 240
#
# FILE.csv has a header. Its last column holds the values, and its first any labels.
# FAMILY is a baseline or the name of a file in models/. A list is written 0,1,1.
# Settings: --period, --horizon or --steps, --level, --window, --first-origin (a label), --folds,
# --step, --gap, --holdout, --refit, --tail, and --show forecasts|folds|scores.
# The result is CSV on standard output, with every digit.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "driver.R"), chdir = TRUE)

SPLIT_SETTINGS <- c("window", "folds", "step", "gap", "holdout", "refit", "tail")
SETTINGS <- c(SPLIT_SETTINGS, "period", "horizon", "steps", "level", "first-origin", "show")

refuse <- function(...) {
  message(...)
  quit(status = 2)
}

as_value <- function(text) type.convert(strsplit(text, ",")[[1]], as.is = TRUE)

parse_arguments <- function(arguments) {
  flags <- which(startsWith(arguments, "--"))
  settings <- setNames(as.list(arguments[flags + 1]), substring(arguments[flags], 3))
  plain <- arguments[setdiff(seq_along(arguments), c(flags, flags + 1))]
  pairs <- plain[-(1:2)]
  if (length(plain) < 2 || anyNA(unlist(settings)) || !all(grepl("=", pairs))) {
    refuse("Usage: Rscript run.R FILE.csv FAMILY [OPTION=VALUE ...] [--SETTING VALUE ...]")
  }
  if (!all(names(settings) %in% SETTINGS)) refuse("The settings are: ", toString(SETTINGS), ".")
  options <- setNames(lapply(sub("^[^=]*=", "", pairs), as_value), sub("=.*", "", pairs))
  names(options)[names(options) == "lambda"] <- "lambda_"
  model <- list(
    family = plain[2], options = options[names(options) != "seed"], seed = option(options, "seed", 1)
  )
  list(file = plain[1], model = model, settings = settings)
}

read_series <- function(file, settings) {
  if (!file.exists(file)) refuse("There is no file ", file, ".")
  table <- read.csv(file, colClasses = "character", blank.lines.skip = FALSE)
  values <- type.convert(table[[ncol(table)]], as.is = TRUE)
  if (!is.numeric(values)) refuse("The last column of ", file, " must hold only numbers.")
  series <- list(
    values = as.numeric(values),
    labels = if (ncol(table) > 1) table[[1]] else seq_along(values),
    period = as.numeric(option(settings, "period", 1))
  )
  if (!is.null(label <- settings[["first-origin"]])) {
    series$first_origin <- match(label, series$labels)
    if (is.na(series$first_origin)) refuse("No row of ", file, " is labelled ", label, ".")
  }
  series
}

forecasts_shown <- function(series, rows, forecasts, level) {
  colnames(forecasts) <- c("forecast", sprintf(c("lo%g", "hi%g"), rep(level, each = 2)))
  labels <- lapply(rows[c("origin", "target")], function(at) series$labels[at])
  data.frame(labels, rows[c("h", "actual")], forecasts)
}

folds_shown <- function(series, plan, fits) {
  data.frame(
    lapply(fits_of(plan), function(at) series$labels[at]),
    method = sapply(fits, option, "method", "failed"),
    reason = sapply(fits, option, "error", ""),
    params = sapply(fits, function(fit) toString(sprintf("%s=%.17g", fit$param_names, fit$params)))
  )
}

scores_shown <- function(series, plan, rows, forecasts, level) {
  folds <- c(plan, list(series = rep(1, length(plan$origin))))
  data.frame(score_forecasts(list(series), folds, rows, list(forecasts), level)[[1]]$all[[1]]$scores)
}

write_every_digit <- function(table) {
  is_text <- sapply(table, is.character)
  table[!is_text] <- lapply(table[!is_text], sprintf, fmt = "%.17g")
  write.csv(table, row.names = FALSE, quote = which(is_text))
}

main <- function(arguments) {
  given <- parse_arguments(arguments)
  series <- read_series(given$file, given$settings)
  settings <- lapply(given$settings, as_value)
  steps <- sort(option(settings, "steps", seq_len(option(settings, "horizon", 1))))
  split <- c(list(steps = steps), settings[names(settings) %in% SPLIT_SETTINGS])
  level <- sort(as.numeric(settings[["level"]]))
  plan <- plan_origins(series, split)
  if (!length(plan$origin)) refuse("The series is too short for these settings.")
  rows <- scored_rows(plan, series, split)
  result <- backtest_series(series, given$model, split, if (length(level)) level)
  for (error in unique(unlist(lapply(result$fits, `[[`, "error")))) message("A fit failed: ", error)
  write_every_digit(switch(option(settings, "show", "forecasts"),
    forecasts = forecasts_shown(series, rows, result$forecasts, level),
    folds = folds_shown(series, plan, result$fits),
    scores = scores_shown(series, plan, rows, result$forecasts, level),
    refuse("--show takes forecasts, folds or scores.")
  ))
}

main(commandArgs(trailingOnly = TRUE))

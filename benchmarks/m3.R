# R's answers for m3.py, with the CPU time of the modelling calls alone.

source("../reference_r/driver.R", chdir = TRUE)

clock <- new.env()
cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])

timed <- function(step) {
  force(step)
  function(...) {
    list(...)  # R would otherwise build the arguments on the clock
    started <- cpu_seconds()
    on.exit(clock$seconds <- clock$seconds + cpu_seconds() - started)
    step(...)
  }
}

# `questions` are arguments for fit_series(), all for one family.
timed_fits <- function(questions) {
  name <- questions[[1]]$model$family
  family <- load_family(name)
  if (is.null(clock[[name]])) {
    for (warm_up in 1:2) do.call(fit_series, questions[[1]])  # R loads and compiles on first use
    clock[[name]] <- TRUE
    families[[name]][c("fit", "forecast")] <<- lapply(family[c("fit", "forecast")], timed)
  }
  clock$seconds <- 0
  answers <- lapply(questions, do.call, what = fit_series)
  list(answers = answers, seconds = clock$seconds)
}

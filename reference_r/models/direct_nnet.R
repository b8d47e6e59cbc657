# A network for each step ahead, on lagged levels and first differences, trained by nnet::nnet().

direct_options <- function(fold) {
  defaults <- list(lags = 6, diffs = 6, size = 7, repeats = 1, multi_output = FALSE)
  modifyList(defaults, fold$options)
}

# A row for each origin: y[origin], y[origin - 1], ..., then the differences that end at those times.
direct_inputs <- function(y, origins, options) {
  back <- function(count) outer(origins, seq_len(count) - 1, "-")
  changes <- y[back(options$diffs)] - y[back(options$diffs) - 1]
  matrix(c(y[back(options$lags)], changes), nrow = length(origins))
}

direct_reach <- function(options) max(options$lags - 1, options$diffs)

# Each step has a random stream of its own, which runs on from one origin to the next.
in_own_stream <- function(key, fold, expression) {
  if (is.null(fold$memo[[key]])) set.seed(fold$seed)
  else assign(".Random.seed", fold$memo[[key]], envir = globalenv())
  on.exit(assign(key, get(".Random.seed", envir = globalenv()), envir = fold$memo))
  expression
}

# The window's values are the farthest step's targets, newest first. Inputs may reach back before
# the window. Each input is scaled by the training rows; the targets are not.
train_direct <- function(fit, steps) {
  options <- fit$options
  origins <- fit$end + 1 - seq_len(fit$window) - max(steps)
  origins <- origins[origins > direct_reach(options)]
  x <- direct_inputs(fit$y, origins, options)
  targets <- matrix(fit$y[outer(origins, steps, "+")], nrow = length(origins))
  whole <- complete.cases(x, targets)
  if (sum(whole) < 2) stop("fewer than two training rows")
  x <- x[whole, , drop = FALSE]
  center <- colMeans(x)
  spread <- apply(x, 2, sd)
  arguments <- list(
    x = scale(x, center, spread), y = targets[whole, , drop = FALSE], size = options$size,
    linout = TRUE, trace = FALSE
  )
  passed_on <- c("maxit", "decay", "skip", "rang", "abstol", "reltol")
  arguments <- c(arguments, options[names(options) %in% passed_on])
  arguments$MaxNWts <- options$max_nwts
  networks <- replicate(options$repeats, do.call(nnet::nnet, arguments), simplify = FALSE)
  list(steps = steps, center = center, scale = spread, networks = networks)
}

# Rows x steps: the mean of the networks' outputs.
run_direct <- function(trained, x) {
  outputs <- lapply(trained$networks, predict, scale(x, trained$center, trained$scale))
  apply(array(unlist(outputs), c(dim(outputs[[1]]), length(outputs))), 1:2, mean)
}

direct_key <- function(steps) {
  is_run <- length(steps) > 1 && all(diff(steps) == 1)
  paste0("step", if (is_run) paste0(min(steps), ":", max(steps)) else paste(steps, collapse = "+"))
}

# The networks of one key, such as "step4" or "step1:4", from their named parameters.
load_direct <- function(key, params, options) {
  steps <- as.integer(strsplit(sub("step", "", key), "[:+]")[[1]])
  if (grepl(":", key)) steps <- steps[1]:steps[2]
  own <- params[startsWith(names(params), paste0(key, "."))]
  inputs <- options$lags + options$diffs
  weights <- own[grepl("->", names(own))]
  network <- sub(".*\\.net([0-9]+)\\..*", "\\1", names(weights))
  networks <- lapply(split(weights, as.integer(network)), function(wts) {
    nnet::nnet(
      matrix(0, 1, inputs), matrix(0, 1, length(steps)), Wts = wts, maxit = 0, linout = TRUE,
      size = sum(grepl("b->h", names(wts))), skip = any(grepl("i1->o", names(wts))),
      MaxNWts = length(wts), trace = FALSE
    )
  })
  list(
    steps = steps, center = unname(own[endsWith(names(own), "center")]),
    scale = unname(own[endsWith(names(own), "scale")]), networks = networks
  )
}

families$direct_nnet <- list(
  fit = function(fold) {
    options <- direct_options(fold)
    window <- length(fold$train)
    before <- head(as.numeric(fold$history), length(fold$history) - length(fold$known))
    fit <- list(options = options, y = c(before, fold$train), end = length(before) + window)
    fit$window <- window
    groups <- if (options$multi_output) list(fold$steps) else as.list(fold$steps)
    names(groups) <- vapply(groups, direct_key, "")
    # A step that cannot be trained does not keep the others' streams from running on.
    fit$trained <- Map(names(groups), groups, f = function(key, steps) {
      attempt(in_own_stream(key, fold, train_direct(fit, steps)))
    })
    for (trained in fit$trained) if (has_failed(trained)) stop(trained)
    fit
  },
  load = function(fold, params) {
    options <- direct_options(fold)
    keys <- unique(sub("\\..*", "", names(params)))
    trained <- sapply(keys, load_direct, params, options, simplify = FALSE)
    options$size <- trained[[1]]$networks[[1]]$n[2]
    list(options = options, y = as.numeric(fold$train), trained = trained)
  },
  apply = function(fit, fold) modifyList(fit, list(y = as.numeric(fold$known))),
  forecast = function(fit, fold) {
    y <- as.numeric(fold$history)
    if (length(y) <= direct_reach(fit$options)) stop("too few values for the inputs")
    x <- direct_inputs(y, length(y), fit$options)
    steps <- unlist(lapply(fit$trained, `[[`, "steps"))
    list(mean = unlist(lapply(fit$trained, run_direct, x))[match(fold$steps, steps)])
  },
  describe = function(fit) {
    options <- fit$options
    params <- unlist(lapply(fit$trained, function(trained) {
      inputs <- paste0("i", seq_along(trained$center))
      c(
        setNames(trained$center, paste0(inputs, ".center")),
        setNames(trained$scale, paste0(inputs, ".scale")),
        unlist(setNames(lapply(trained$networks, coef), paste0("net", seq_along(trained$networks))))
      )
    }))
    about <- list(
      method = sprintf("DirectNNet(%d,%d,%d)", options$lags, options$diffs, options$size),
      params = params
    )
    if (is.null(fit$trained[["step1"]])) return(about)
    origins <- seq_len(length(fit$y) - 1)
    origins <- origins[origins > direct_reach(options)]
    x <- direct_inputs(fit$y, origins, options)
    whole <- complete.cases(x)
    fitted <- rep(NA_real_, length(fit$y))
    fitted[origins[whole] + 1] <- run_direct(fit$trained[["step1"]], x[whole, , drop = FALSE])
    residuals <- fit$y - fitted
    c(about, list(fitted = fitted, residuals = residuals, sigma2 = mean(residuals^2, na.rm = TRUE)))
  }
)

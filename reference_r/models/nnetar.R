# forecast::nnetar(), with intervals simulated on request.

NNETAR_SIMULATION <- c("npaths", "bootstrap")

# Nothing is estimated, and nothing is drawn from the random stream.
refit_nnetar <- function(fit, y, xreg) nnetar(y, model = fit, xreg = xreg)

# The rows of future regressors up to the end of the data.
rows_in_data <- function(xreg) {
  if (!is.null(xreg)) head(xreg, max(1, which(rowSums(!is.na(xreg)) > 0)))
}

families$nnetar <- list(
  fit = function(fold) {
    options <- r_names(fold$options)
    options <- options[setdiff(names(options), NNETAR_SIMULATION)]
    names(options)[names(options) == "max.nwts"] <- "MaxNWts"
    y <- fold$train
    xreg <- fold$train_xreg
    do.call(nnetar, c(alist(y = y, xreg = xreg), options))
  },
  load = function(fold, params) {
    scaling <- function(prefix) {
      part <- function(name) unname(params[grepl(paste0(prefix, name), names(params))])
      if (length(part("center"))) list(center = part("center"), scale = part("scale"))
    }
    weights <- params[startsWith(names(params), "net")]
    networks <- split(weights, as.integer(sub("net([0-9]+).*", "\\1", names(weights))))
    first <- names(networks[[1]])
    given <- list(
      x = fold$train, xreg = fold$train_xreg, p = params[["p"]], P = params[["P"]],
      size = sum(grepl("b->h", first)),
      lambda = if ("lambda" %in% names(params)) params[["lambda"]],
      scalex = scaling("^"), scalexreg = scaling("^xreg[0-9]+\\."),
      model = lapply(networks, function(wts) list(wts = unname(wts))),
      nnetargs = list(skip = any(grepl("i1->o", first)), MaxNWts = length(first))
    )
    refit_nnetar(structure(given, class = "nnetar"), fold$train, fold$train_xreg)
  },
  apply = function(fit, fold) refit_nnetar(fit, fold$known, fold$known_xreg),
  forecast = function(fit, fold) {
    if (!identical(fold$known, fold$train) || !identical(fold$known_xreg, fold$train_xreg)) {
      fit <- refit_nnetar(fit, fold$known, fold$known_xreg)
    }
    arguments <- list(fit, h = max(fold$steps), xreg = rows_in_data(fold$future_xreg))
    if (length(fold$level)) {
      simulation <- fold$options[names(fold$options) %in% NNETAR_SIMULATION]
      arguments <- c(arguments, list(PI = TRUE, level = fold$level), simulation)
    }
    result <- do.call(forecast, arguments)
    at <- match(fold$steps, seq_along(result$mean))
    bounds <- function(side) if (!is.null(side)) matrix(side, length(result$mean))[at, ]
    list(mean = result$mean[at], lower = bounds(result$lower), upper = bounds(result$upper))
  },
  describe = function(fit) {
    scaling <- function(part) {
      values <- c(fit[["scalex"]][[part]], fit[["scalexreg"]][[part]])
      prefixes <- c("", sprintf("xreg%d.", seq_along(fit[["scalexreg"]][[part]])))
      if (length(values)) setNames(values, paste0(prefixes, part))
    }
    weights <- unlist(setNames(lapply(fit$model, coef), paste0("net", seq_along(fit$model))))
    list(
      method = fit$method,
      params = c(
        p = fit$p, P = fit$P, m = fit$m, scaling("center"), scaling("scale"),
        lambda = as.numeric(fit$lambda), weights
      ),
      fitted = fitted(fit),
      # Under Box-Cox, R's innovation residuals are a matrix with a column for each network.
      residuals = if (is.null(fit$lambda)) residuals(fit),
      sigma2 = mean(residuals(fit)^2, na.rm = TRUE)
    )
  }
)

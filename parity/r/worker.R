# The R half of the worker: load one script, and call its functions.
# This code lives outside the global environment, which belongs to the script alone.

MAX_WARNINGS <- 50
MAX_DEPTH <- 200  # within Python's limit on recursion
DATA_TYPES <- c("NULL", "logical", "integer", "double", "complex", "character", "raw", "list")

state <- new.env()
state$loaded <- FALSE
state$files <- list()
state$written <- character()

for (locale in c("C.UTF-8", "en_US.UTF-8", ".UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}
options(device = function(...) grDevices::pdf(NULL))  # a plot must not open a window or a file

# Which files an answer depends on ----------------------------------------------------------------

note_file <- function(path, mode) {
  if (!is.character(path) || length(path) != 1 || !isTRUE(nzchar(path, keepNA = TRUE))) return()
  path <- file.path(normalizePath(dirname(path), "/", mustWork = FALSE), basename(path))
  if (any(grepl("^[wa]", mode))) state$written <- union(state$written, path)
  if (path %in% c(names(state$files), state$written)) return()
  not_the_users <- normalizePath(c(R.home(), .libPaths(), tempdir(), "/dev", "/proc"), "/", FALSE)
  if (any(startsWith(path, paste0(not_the_users, "/")))) return()
  facts <- file.info(path, extra_cols = FALSE)
  if (isFALSE(facts$isdir)) state$files[[path]] <- c(as.double(facts$mtime), facts$size)
}

# source(), read.csv(), readRDS(), load() and their like all open a file through these two.
for (name in c("file", "gzfile")) {
  opener <- get(name, baseenv())
  body(opener) <- call("{", as.call(list(note_file, quote(description), quote(open))), body(opener))
  unlockBinding(name, baseenv())
  assign(name, opener, baseenv())
  lockBinding(name, baseenv())
}

# Values ------------------------------------------------------------------------------------------

is_data <- function(x, depth = 0) {
  if (depth > MAX_DEPTH) stop("its lists nest more than ", MAX_DEPTH, " deep", call. = FALSE)
  if (isS4(x) || !(typeof(x) %in% DATA_TYPES) || inherits(x, "POSIXlt")) return(FALSE)
  for (part in attributes(x)) if (!is_data(part, depth + 1)) return(FALSE)
  if (!is.list(x)) return(TRUE)
  for (i in seq_along(unclass(x))) if (!is_data(.subset2(x, i), depth + 1)) return(FALSE)
  TRUE
}

# Functions, calls and environments cross as sealed text that only R can open again.
as_data <- function(x) {
  if (is_data(x)) return(x)
  if (inherits(x, "POSIXlt")) return(as.POSIXct(x))
  if (isS4(x) || !(typeof(x) %in% DATA_TYPES)) return(sealed(x))
  kept <- lapply(attributes(x), as_data)
  attributes(x) <- NULL
  if (is.list(x)) x <- lapply(x, as_data)
  attributes(x) <- kept
  x
}

sealed <- function(x) {
  text <- paste(deparse(x, nlines = 200), collapse = "\n")
  contents <- rawToChar(serialize(x, NULL, ascii = NA))
  structure(c(class(x)[1], text, contents), class = "parity_sealed")
}

unsealed <- function(contents) unserialize(charToRaw(contents))

# Calls -------------------------------------------------------------------------------------------

# source() stops reading, with a mere warning, at the first byte that is not in the encoding.
encoding_of <- function(script) {
  lines <- readLines(script, warn = FALSE)
  if (all(validUTF8(lines))) return("UTF-8")
  if (!anyNA(iconv(lines, "CP1252", "UTF-8"))) return("CP1252")  # what R on Windows long wrote
  first <- which.min(validUTF8(lines))
  stop("Line ", first, " is not UTF-8. Save the script in that encoding.", call. = FALSE)
}

load_script <- function(script, folder) {
  setwd(folder)
  set.seed(1)
  source(script, encoding = encoding_of(script))
  state$stream <- get0(".Random.seed", globalenv())
  state$loaded <- TRUE
}

# Without a seed of its own, every call starts where loading the script left the random stream.
restart_stream <- function(seed) {
  if (is.null(state$stream)) set.seed(1) else assign(".Random.seed", state$stream, globalenv())
  if (!is.null(seed)) set.seed(seed)
}

find_function <- function(name) {
  found <- get0(name, globalenv(), mode = "function")
  if (is.null(found)) {
    defined <- names(Filter(is.function, as.list(globalenv(), sorted = TRUE)))
    listing <- if (length(defined)) toString(defined, width = 300) else "none"
    stop(sprintf("the script has no such function. Its functions: %s.", listing), call. = FALSE)
  }
  found
}

# Python's max_p and lambda_ reach R's max.p and lambda, unless R has the name as it stands.
r_spelling <- function(given, accepted) {
  dotted <- chartr("_", ".", sub("_$", "", given))
  ifelse(!(given %in% accepted) & dotted %in% accepted, dotted, given)
}

# The call holds names, not values, so that substitute() and error messages stay short.
call_function <- function(name, positional, named) {
  accepted <- names(formals(find_function(name)))
  values <- c(positional, named)
  names(values) <- sprintf(".arg%d", seq_along(values))
  arguments <- lapply(names(values), as.name)
  if (length(named)) {
    names(arguments) <- c(character(length(positional)), r_spelling(names(named), accepted))
  }
  eval(as.call(c(as.name(name), arguments)), values, globalenv())
}

evaluate <- function(request) {
  if (!state$loaded) load_script(request$script, request$folder)
  call <- request$call
  restart_stream(call$seed)
  list(value = as_data(call_function(call$name, call$args, call$kwargs)))
}

describe_error <- function(error) {
  where <- conditionCall(error)
  list(error = list(
    message = paste(conditionMessage(error), collapse = "\n"),
    call = if (!is.null(where)) deparse(where, nlines = 1),
    package = if (inherits(error, "packageNotFoundError")) error$package
  ))
}

# stop() with a condition that is not an error passes every handler, and ends up here.
aborted <- function() describe_error(simpleError(paste("R gave up.", trimws(geterrmessage()))))

# Sent only when it changes, because most calls load no package and open no new file.
session_news <- function() {
  packages <- loadedNamespaces()
  fingerprint <- list(packages, state$files, state$written)
  if (identical(fingerprint, state$fingerprint)) return(NULL)
  state$fingerprint <- fingerprint
  list(
    r_version = as.character(getRversion()),
    packages = sapply(sort(packages), function(x) getNamespaceVersion(x)[[1]], simplify = FALSE),
    files = state$files[setdiff(names(state$files), state$written)]
  )
}

serve <- function(bytes) {
  warned <- character()
  keep_warning <- function(warning) {
    if (getOption("warn") >= 2) return()  # the script asked for warnings to be errors
    if (getOption("warn") >= 0 && length(warned) < MAX_WARNINGS) {
      warned <<- union(warned, conditionMessage(warning))
    }
    tryInvokeRestart("muffleWarning")
  }
  outcome <- tryCatch(
    {
      request <- unserialize(bytes, refhook = unsealed)
      ofile <- request$script  # scripts find their own folder through sys.frame(1)$ofile
      withRestarts(withCallingHandlers(evaluate(request), warning = keep_warning), abort = aborted)
    },
    error = describe_error
  )
  reply <- c(outcome, list(warnings = warned, news = session_news()))
  serialize(reply, NULL, xdr = FALSE, version = 2)
}

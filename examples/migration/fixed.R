# legacy.R without its leak: training ends at the origin.

source("legacy.R")

training_targets <- function(n) (n + 1) - 1:WINDOW

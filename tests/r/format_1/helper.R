weight <- function() read.csv("weight.csv")$weight

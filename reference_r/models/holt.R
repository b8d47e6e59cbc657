# forecast::holt, a shorthand for ets.

load_family("ets")
families$holt <- ets_shorthand(forecast::holt)

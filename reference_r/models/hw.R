# forecast::hw, a shorthand for ets.

load_family("ets")
families$hw <- ets_shorthand(forecast::hw)

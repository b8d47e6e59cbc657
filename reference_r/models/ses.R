# forecast::ses, a shorthand for ets.

load_family("ets")
families$ses <- ets_shorthand(forecast::ses)

# Loads the packages, so that their versions are reported and a missing one raises an error.
probe <- function(packages) {
  for (package in packages) loadNamespace(package)
}

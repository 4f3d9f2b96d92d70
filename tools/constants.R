# Derives the constants of the working t in src/core/noise/.
# Usage: Rscript tools/constants.R

df <- 8
normal_mean <- function(f) integrate(function(z) f(z) * dnorm(z), -Inf, Inf)$value
pull <- function(z) (df + 1) * z^2 / (df + z^2) - 1
slope <- function(z) 2 * df * (df + 1) * z^2 / (df + z^2)^2

# The scale at which standard normal rows pull neither way, and the variance of one row's estimate.
scale <- uniroot(function(s) normal_mean(function(z) pull(z / s)), c(0.5, 1.5), tol = 1e-8)$root
dispersion <- normal_mean(function(z) pull(z / scale)^2) /
  normal_mean(function(z) slope(z / scale))^2
print(c(kWorkingScale = scale, kNormalDispersion = dispersion, efficiency = 0.5 / dispersion))

# Draws the README's picture with the installed package. Run it from the package's root:
#   Rscript tools/readme_figure.R
library(svrtrim)

fit <- svr_trim(weight ~ height + sex, carData::Davis)
png("man/figures/README-example.png", width = 900, height = 420, res = 100)
par(mfrow = c(1, 2), mar = c(4.2, 4.2, 4.1, 1))
plot(fit, which = c("data", "map"))
invisible(dev.off())

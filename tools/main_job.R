# The main job on real data, with the installed package: measured weights and heights of 200 adults.

library(svrtrim)

fit <- svr_trim(weight ~ height + sex, data = carData::Davis)
print(fit)
print(outliers(fit))
print(wrong_values(fit))

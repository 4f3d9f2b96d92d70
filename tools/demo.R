# Installs the package and what it needs, then runs the main job.
# Usage: Rscript tools/demo.R

source("tools/setup.R")

install_required(c(needed_to_build(), declared_packages("Suggests")["carData"]))
install_svrtrim()
source("tools/main_job.R")

# A current R from conda-forge, with every package that the tests use.

# Prints conda-forge's names. The packages left out come from CRAN, or are tested on Debian's R. gt
# and cards are what would make gtsummary slow to build.
current_r_packages() {
  Rscript -e 'source("tools/setup.R")' \
    -e 'needs <- names(c(needed_to_build(), declared_packages("Suggests")))' \
    -e 'needs <- setdiff(needs, rownames(installed.packages(priority = "base")))' \
    -e 'needs <- setdiff(needs, c("chromote", "gtsummary", "RPostgreSQL", "validate"))' \
    -e 'writeLines(c("r-base=4.5", paste0("r-", tolower(c(needs, "cards", "gt")))))'
}

# Puts that R first on the path. It is kept between runs, and gains any package that is new.
use_current_r() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/svrtrim/current-r packages action=create
  packages=$(current_r_packages)
  if [[ ! -f $prefix/complete || $(< "$prefix/complete") != "$packages" ]]; then
    if ! command -v micromamba > /dev/null; then
      echo "This step needs micromamba, to install a current R." >&2
      return 1
    fi
    if [[ -d $prefix/conda-meta ]]; then action=install; fi
    micromamba $action -y -q -p "$prefix" --override-channels -c conda-forge $packages
    echo "$packages" > "$prefix/complete"
  fi

  # The other R's libraries were built for the other R.
  unset R_LIBS R_LIBS_USER R_LIBS_SITE
  export PATH="$prefix/bin:$PATH"
  cat "$R_MAKEVARS_USER" <(echo 'CXX17 := ccache $(CXX17)') > "$work/Makevars"
  export R_MAKEVARS_USER="$work/Makevars"
  # conda-forge's sparklyr brings what CRAN's needs, but itself misquotes names under dbplyr 2.6.
  Rscript -e 'source("tools/setup.R"); install_required(c(suggested_needs(), sparklyr = "1.9.6"))' \
    -e 'writeLines(R.version.string); stopifnot(is_current_r())'
}

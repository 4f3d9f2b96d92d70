# Runs R CMD check as CRAN does, and fails on any error, warning or note, except the note that
# names the suggested packages that are left to a current R.

source("tools/setup.R")

install_suggested()
tarball <- build_tarball(vignettes = TRUE)

# For a package that is not installed, the check asks CRAN's web pages whether it is orphaned. A
# mirror need not have those pages, so it is given an empty list.
web <- new_directory()
dir.create(file.path(web, "web", "packages"), recursive = TRUE)
saveRDS(cbind(Package = character(), Maintainer = character()),
        file.path(web, "web", "packages", "packages.rds"))

Sys.setenv(
  "R_CRAN_WEB" = paste0("file://", web),
  # These keep the check off every host but the CRAN mirror.
  "_R_CHECK_CRAN_INCOMING_REMOTE_" = "false",
  "_R_CHECK_SYSTEM_CLOCK_" = "false",
  "_R_CHECK_XREFS_REPOSITORIES_" = paste(cran_repositories(), collapse = " "),
  # Otherwise loading a suggested package asks systemd for the zone, and its complaint makes a note.
  "TZ" = "UTC",
  # A missing suggested package then makes a note, which is read below.
  "_R_CHECK_FORCE_SUGGESTS_" = "false",
  # Eigen's symbols would otherwise be most of the installed size. R's own command would strip the
  # global ones too, which the check reads.
  "_R_SHLIB_STRIP_" = "true",
  "R_STRIP_SHARED_LIB" = "strip --strip-debug --discard-all",
  # The check's folder is temporary, so a failed test must be shown in full.
  "_R_CHECK_TESTS_NLINES_" = "0"
)
directory <- dirname(tarball)
run_r_cmd(c("check", "--as-cran", "--no-manual", tarball), directory)

log <- file.path(directory, "svrtrim.Rcheck", "00check.log")
findings <- tools::check_packages_in_dir_details(logs = log)
said <- findings$Output[findings$Check == "package dependencies" & findings$Status == "NOTE"]
named <- sub("^Packages? suggested but not available for checking:", "", said)
named <- unlist(regmatches(named, gregexpr("[[:alnum:].]+", named)))
excused <- length(named) > 0 && all(named %in% left_to_current_r())
quit(status = as.integer(!(if (excused) "Status: 1 NOTE" else "Status: OK") %in% readLines(log)))

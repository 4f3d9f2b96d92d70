template:
  bootstrap: 5

reference:
  - title: Remove the outliers and fit the rest
    contents: [svrtrim-package, svr_trim, rules, outliers, plot.svrtrim_svr, thesis_data]
  - title: Find wrong values
    contents: [wrong_values, audit_table, relations, plot.svrtrim_audit]
  - title: Review and mend
    contents: [review_page, decisions, cleaned, batches]
  - title: Find wrong labels
    contents: [svc, predict.svrtrim_svc, summary.svrtrim_svc, plot.svrtrim_svc]
  - title: Report a fit
    contents:
      - summary.svrtrim_svr
      - vcov.svrtrim_svr
      - anova.svrtrim_svr
      - predict.svrtrim_svr
      - svrtrim_diagnostics
      - svrtrim_fit
  - title: Show what the removal changed
    contents: [compare_fits, compared_models, plot.svrtrim_comparison, removal_note]
  - title: Choose the model
    contents: [svr, kernels, svr_tune, plot.svrtrim_tune, max_epsilon]
  - title: Series, panels and large tables
    contents: [svrtrim_series, fixef, svrtrim_sparse, svrtrim_database, svr_control]
  - title: Work with other packages
    contents:
      - reporting
      - tidiers
      - augment.svrtrim_svr
      - svrtrim_sandwich
      - tidymodels
      - svrtrim_parsnip
      - step_svr_trim
      - caret_svr_trim
      - caret_svc_trim

site_name: rparity
site_description: R's answer without R
strict: true
site_dir: build/site
hooks: [scripts/manual_pages.py]

theme:
  name: mkdocs
  highlightjs: false # which would be fetched from another site
  navigation_depth: 2

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            force_inspection: true # many signatures are made at import
            extensions: [scripts/manual_pages.py]
            inherited_members: true
            filters: ["!^_"]
            docstring_options: { warn_missing_types: false } # a control class documents its function
            show_bases: false
            show_source: false
            show_root_heading: true
            show_root_full_path: false

nav:
  - Home: index.md
  - Guides:
      - getting-started.md
      - porting.md
      - testing.md
      - churn.md
      - choosing.md
      - logistic-tutorial.md
      - r-files.md
      - saving.md
      - sql.md
      - command-line.md
      - scikit-learn.md
  - Packages:
      - formulas.md
      - base.md
      - random.md
      - statistics.md
      - regression.md
      - companions.md
      - categorical.md
      - survival.md
      - rpart.md
      - ctree.md
      - c50.md
      - rweka.md
      - randomforest.md
      - cforest.md
      - caret.md
      - evaluation.md
  - About:
      - differences.md
      - limits.md
      - performance.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - architecture.md

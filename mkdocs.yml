site_name: msjax
site_description: MindSpore's Python API on JAX
site_dir: build/site
use_directory_urls: false  # so that the folder can be read without a server
strict: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/build_site.py]
extra_css: [site.css]

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: indigo}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: indigo}

markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences, {toc: {permalink: true}}]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - Getting started:
      - from-mindspore.md
      - from-jax.md
      - libraries.md
      - devices.md
  - Guides:
      - training.md
      - datasets.md
      - checkpoints.md
      - export.md
      - parallel.md
      - transforms.md
      - control-flow.md
      - shapes.md
      - sharing.md
  - Compared with MindSpore:
      - differences.md
      - coverage.md
      - performance.md
      - Changelog: CHANGELOG.md
  - Contributing:
      - architecture.md
      - development.md

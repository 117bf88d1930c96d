# conda env create -f environment.yml && conda activate hashtag-study && hashtag-study run
name: hashtag-study
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # conda-forge lacks DuckDB 2, and builds of Numba and Matplotlib for this Python.
  - pip:
      - --constraint requirements.txt
      - --editable .[collect,lab]

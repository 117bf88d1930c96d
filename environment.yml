# conda env create -f environment.yml && conda activate hashtag-study && hashtag-study run
name: hashtag-study
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - charset-normalizer
  - click>=8.2
  - filelock
  - httpx
  - ipykernel
  - jinja2
  - jupyterlab
  - jupytext
  - lazy-loader
  - matplotlib-base>=3.11
  - numba>=0.68
  - numpy>=2
  - pandas>=3
  - papermill>=2.7
  - pooch
  - pyarrow
  - python-calamine
  - pyyaml
  - regex
  - scipy
  - seaborn-base>=0.13
  - tenacity
  - tqdm
  - pip
  - pip:
      # This package, and DuckDB 2 with it.
      - --editable .

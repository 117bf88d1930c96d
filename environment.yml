# conda env create -f environment.yml && conda activate hashtag-study && hashtag-study run
name: hashtag-study
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - charset-normalizer>=3.4
  - click>=8.2
  - filelock>=3.16
  - fonttools>=4.55
  - httpx>=0.28
  - ipykernel>=6.29.5
  - ipython>=9
  - jinja2>=3.1.6
  - jupyter_client>=8.6.3
  - jupyter_core>=5.7.2
  - jupyterlab>=4.4
  - jupytext>=1.17
  - lazy-loader>=0.4
  - matplotlib-base>=3.11
  - nbclient>=0.10.2
  - nbformat>=5.10.4
  - numba>=0.68
  - numpy>=2.2
  - pandas>=3
  - papermill>=2.7
  - platformdirs>=4.3
  - pooch>=1.8.2
  - pyarrow>=22
  - python-calamine>=0.6.1
  - pyyaml>=6.0.2
  - regex>=2025.9.1
  - scipy>=1.16
  - seaborn-base>=0.13.2
  - tenacity>=9
  - tqdm>=4.67
  - pip
  - pip:
      # This package, and DuckDB 2 with it.
      - --editable .

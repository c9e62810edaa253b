# conda env create -f envs/bakeoff.yaml && conda activate bakeoff && pip install --no-deps .
# A test keeps this list in step with pyproject.toml.
name: bakeoff
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - chardet>=7.8.0
      - filelock>=3.12
      - jinja2>=3.1
      - joblib>=1.4
      - matplotlib>=3.9
      - narwhals>=2.10.1
      - numba>=0.61
      - numpy>=2.0.2
      - pandas>=3.1
      - platformdirs>=4
      - pmlb==1.0.1.post3
      - pyarrow>=24
      - pydantic>=2.12
      - pyreadstat>=1.3.4
      - python-calamine>=0.12.0
      - pyyaml>=6.0.1
      - requests>=2.33
      - rich>=13.7
      - scikit-learn>=1.7
      - scipy>=1.14
      - snakemake>=9.27,<10
      - statsmodels>=0.14.4
      - threadpoolctl>=3.5
      - tqdm>=4.66
      - typer>=0.19
      - urllib3>=2.2
      - xgboost-cpu>=3.0; sys_platform == 'linux'
      - xgboost>=3.0; sys_platform != 'linux'
      - xlsxwriter>=3.2

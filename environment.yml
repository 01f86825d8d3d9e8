name: vadviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - filelock>=3.13
  - ipykernel>=6.29,!=7.0.*
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - numpy>=1.26
  - pandas>=2.1
  - pillow>=10.1
  - plotly>=6.0
  - pytorch>=2.4
  - safetensors>=0.4
  - scikit-learn>=1.6
  - tqdm>=4.66
  - voila>=0.5.8,<0.6
  - pip
  - pip:
      - -e .

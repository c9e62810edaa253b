# The paper's six models on eight small datasets that ship inside scikit-learn and statsmodels.
name: demo
source: bundled

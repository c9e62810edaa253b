"""The meta-analysis of many datasets: its statistics and its report."""

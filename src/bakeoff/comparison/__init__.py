"""The comparison on one table: its verdict, its report and the model to take away."""

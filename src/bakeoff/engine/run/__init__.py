"""Starting, watching and reporting on a run of the workflow."""

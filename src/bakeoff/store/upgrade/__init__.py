"""What earlier releases stored, turned into the present format as it is loaded."""

"""Tables, figures and pages, for either product."""

"""Tables, figures and the HTML page. Lays out what it is given and computes no statistic."""

"""The search's compiled loops. They have a folder apart, since any edit in it recompiles them."""

"""From a file or a frame to cells under a header."""

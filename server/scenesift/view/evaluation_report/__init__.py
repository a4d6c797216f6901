"""An evaluation's results as JSON, as tables, and as one HTML page with the paper's figures."""

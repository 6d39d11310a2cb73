"""Both papers, their variants and the tables that compare them: `mctn reproduce`."""

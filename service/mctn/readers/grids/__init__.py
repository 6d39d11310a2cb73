"""Tables of every format as a header and a stream of rows. No column has a role yet."""

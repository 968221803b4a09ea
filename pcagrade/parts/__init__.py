"""One module for each kind of part. Nothing outside this package asks what kind a part is."""

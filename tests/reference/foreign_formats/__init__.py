"""Quantises a checkpoint with each format's own library."""

"""Tiny random checkpoints of each family, and the logits that transformers gives for them."""

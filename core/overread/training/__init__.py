"""Fitting a network: its examples, augmentation, losses, anchors and checkpoints."""

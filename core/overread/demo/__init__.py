"""The demo's material: generated chest phantoms, and a classifier trained on them on the spot."""

"""Flag rates over time, and the triggers that watch them."""

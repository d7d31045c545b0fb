"""What gives the label away besides the disease."""

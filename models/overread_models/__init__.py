"""Model cards, architectures, checkpoint loading and the download catalogue."""

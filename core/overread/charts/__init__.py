"""Charts, each written once for the window and the PDF."""

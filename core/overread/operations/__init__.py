"""What can be asked for. The window, the command line and the Python API all call these."""

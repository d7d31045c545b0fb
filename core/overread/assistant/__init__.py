"""Understanding a request, and checking what is said in reply. It runs no operation itself."""

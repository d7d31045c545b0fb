"""Labels, the review queue and the test for decline."""

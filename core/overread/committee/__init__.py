"""What the evidence on one tool comes to, for a governance committee."""

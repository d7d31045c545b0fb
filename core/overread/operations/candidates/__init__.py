"""What becomes of a candidate: approval, rollback and export."""

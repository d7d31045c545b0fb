"""The two remedies that need nothing but scores and labels."""

"""What training and repair share: who is learnt from, and jobs that can be resumed."""

"""What people read: feedback, the proofs beside their rubric, and the class report."""

"""From one student's files to their code and their proofs. Nothing is run here."""

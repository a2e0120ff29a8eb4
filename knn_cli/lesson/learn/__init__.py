"""Terms and misconceptions."""

"""Write a file again with columns added: in its own format with all else untouched, or in another."""

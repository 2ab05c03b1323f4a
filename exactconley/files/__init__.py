"""Reading and writing files. No mathematics lives here."""

"""What the jobs share. Each file imports only those above it.

options        the shared keywords, and the method, reading and detail that they make
files          writing files and folders, and what is never replaced
result         what a job gives, and the parts of its JSON
key            the stored key that `practice` writes and `mark` reads
pipeline       `like=`: the steps before the model, mirrored or run
scikit_learn   `like=`: the model's method, and its own answers
question       a table, a query and a method that suit each other
job            the decorator that gives the library's functions their signatures
"""

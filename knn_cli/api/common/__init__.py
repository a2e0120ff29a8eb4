"""What the jobs share. Each file imports only those above it.

options        the shared keywords, and the method, reading and detail that they make
files          writing files and folders, and what is never replaced
result         what a job gives, and the parts of its JSON
key            the stored key that `practice` writes and `mark` reads
scikit_learn   `like=`
question       a table, a query and a method that suit each other
job            the decorator that gives the library's functions their signatures
"""

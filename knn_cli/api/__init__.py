"""One function a job, from plain values to a Result. The commands only translate into these.

keywords, values, choosing, question, detail    from options to a table, a query and a method
explain, distance, compare, plot, tune, ...     the jobs, each with its JSON record
result, voice, files                            what a job gives, and how that is saved
"""

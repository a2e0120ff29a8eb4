"""One function a job, from plain values to a Result. The commands only translate into these.

keywords, values, by_feature, queries      options, as text or as Python's values
method_options, like, question, detail     from those to a table, a query and a method
explain, distance, compare, plot, ...      the jobs, each with its JSON record
drawing, handouts, class_set, key          the parts of practice
result, records, voice, files              what a job gives, and how that is saved
"""

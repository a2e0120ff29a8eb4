"""One file a job, from plain values to a Result. What the jobs share is in `common/`."""

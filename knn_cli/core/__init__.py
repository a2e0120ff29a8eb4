"""The calculation itself, in exact arithmetic. Start reading at `working.work_out`."""

"""One file a metric. `metric` says what each must do, and `catalogue` lists them."""

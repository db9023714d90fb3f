"""One reader for each kind of data file. Each yields `Row`s, lazily."""

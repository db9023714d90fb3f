"""One module a stage. Each joins `Stepped` to a trainer of TRL's, and is named in `core.train.building`."""

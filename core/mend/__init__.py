"""Mend data: edits of a dataset's rows, and the versions that they make. The user's own file is never changed."""

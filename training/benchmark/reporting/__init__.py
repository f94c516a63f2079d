"""From finished jobs to figures over seeds, and to the files of the report."""

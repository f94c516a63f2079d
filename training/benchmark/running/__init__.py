"""Running a job, and storing what it leaves."""

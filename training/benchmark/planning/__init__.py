"""From a config to jobs. Every mistake is found here, before any job starts."""

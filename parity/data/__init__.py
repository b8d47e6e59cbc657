"""Series, calendars, files and window arithmetic."""

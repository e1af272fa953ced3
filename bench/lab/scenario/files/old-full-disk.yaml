about: A volume that nobody writes to has been 92% full since the start.
lasts: 30s
standing_alert: DiskAlmostFull

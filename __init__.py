"""SDA Lab."""

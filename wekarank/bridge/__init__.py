"""The JVM and Weka. No other package imports jpype or weka."""

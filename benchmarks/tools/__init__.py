"""Annotation tools as the benchmarks start and drive them: on loopback, with telemetry off."""

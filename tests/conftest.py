from hypothesis import HealthCheck, settings

# Seeded, and with no deadline, because the first example may have to compile.
settings.register_profile(
    "exapt", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("exapt")

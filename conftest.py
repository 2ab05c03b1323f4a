"""Property tests are seeded, and never timed."""

import os

from hypothesis import HealthCheck, settings

# With a worker on each core, NumPy's own threads would only compete. This precedes its import.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

"""`simulate` in one process and on a local Dask cluster, which must give the same result."""

import time
from contextlib import contextmanager

import exactconley as ec
from benchmarks.timing import table

DRAWS = 4_000_000
WORKERS = 2


@contextmanager
def local_client():
    from dask.distributed import Client, LocalCluster

    # With no dashboard the scheduler still opens an HTTP port, so it gets a free local one.
    local = {"host": "127.0.0.1", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        yield client


def main() -> None:
    certificate = ec.certify(*ec.read_pairs("example:6.1"), sigma2=1, blocks=[])
    rows, results = [], set()

    def measure(where, executor):
        start = time.perf_counter()
        result = ec.simulate(certificate, draws=DRAWS, seed=1, executor=executor)
        rows.append((where, f"{result.held:,}", result, f"{time.perf_counter() - start:.1f}"))
        results.add(result)

    measure("one process", None)
    with local_client() as client:
        measure(f"Dask, {WORKERS} workers", client.get_executor())
    table([f"{DRAWS:,} draws of Example 6.1", "held", "result", "seconds"], rows)
    if len(results) != 1:
        raise SystemExit("the cluster's result differs")
